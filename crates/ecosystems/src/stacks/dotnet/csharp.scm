; Tests in C#: xUnit, NUnit and MSTest. `source/captures.rs` explains the capture names.

(class_declaration name: (identifier) @name) @suite
(method_declaration name: (identifier) @name) @function
[(lambda_expression) (local_function_statement)] @closure
((return_statement) @return (#eq? @return "return;"))

(attribute_list) @attribute

((attribute) @attribute.test
  (#match? @attribute.test "(?-u)^(\\w+\\.)*(\\w*(Fact|Theory|Test|TestMethod)|TestCase(Source)?)\\s*(\\(|$)"))

((attribute) @skip (#match? @skip "(?-u)^(Ignore|Explicit)\\b|^\\w*(Fact|Theory)\\([^)]*\\bSkip\\s*="))

((member_access_expression) @skip.inside
  (#any-of? @skip.inside "Assert.Ignore" "Assert.Inconclusive" "Assert.Skip" "Skip.If" "Skip.IfNot"))

((identifier) @assertion (#match? @assertion "[aA]ssert|^Should|^Verify$"))

((invocation_expression) @assertion.trivial
  (#match? @assertion.trivial "^Assert[.](Is)?True[(]true[,)]"))
