; Tests in C#: xUnit, NUnit and MSTest. `source/captures.rs` explains the capture names.

(class_declaration name: (identifier) @name) @suite
((class_declaration (modifier) @_modifier name: (identifier) @name) @suite.uncollected
  (#eq? @_modifier "abstract"))
(method_declaration name: (identifier) @name) @function
[(lambda_expression) (local_function_statement)] @closure
((return_statement) @return (#eq? @return "return;"))

(attribute_list) @attribute

((attribute) @attribute.test
  (#match? @attribute.test "(?-u)^(\\w+\\.)*(\\w*(Fact|Theory|Test|TestMethod)|TestCase(Source)?)\\s*(\\(|$)"))

((attribute) @label
  (#match? @label "(?-u)^(Description|Trait|Category|TestCategory|TestMethod)\\(|\\b(DisplayName|Description|TestName)\\s*="))

((attribute) @skip
  (#match? @skip "(?s-u)^(\\w+\\.)*(Ignore|Explicit)\\b|[(,]\\s*((Skip|Ignore|IgnoreMessage)\\s*=\\s*[^=n\\s]|Explicit\\s*=\\s*true)"))

((member_access_expression) @skip.inside
  (#any-of? @skip.inside "Assert.Ignore" "Assert.Inconclusive" "Assert.Skip" "Assert.SkipWhen"
    "Assert.SkipUnless" "Assert.Pass" "Assume.That" "Skip.If" "Skip.IfNot"))

((identifier) @assertion (#match? @assertion "[aA]ssert|^Should|^Verify$"))

((member_access_expression name: (identifier) @assertion.exact)
  (#any-of? @assertion.exact "Equal" "AreEqual" "Same" "AreSame" "EqualTo" "Be" "BeEquivalentTo" "ShouldBe"))
((member_access_expression name: (identifier) @assertion.vague)
  (#any-of? @assertion.vague "NotNull" "IsNotNull" "NotEmpty" "IsNotEmpty" "NotBeNull" "ShouldNotBeNull"))

((invocation_expression) @assertion.trivial
  (#match? @assertion.trivial "^Assert[.](Is)?True[(]true[,)]"))
