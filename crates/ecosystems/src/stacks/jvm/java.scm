; Tests in Java: JUnit and TestNG. `source/captures.rs` explains the capture names.

(class_declaration name: (identifier) @name) @suite
(method_declaration name: (identifier) @name) @function
(lambda_expression) @closure
((return_statement) @return (#eq? @return "return;"))

[(annotation) (marker_annotation)] @attribute

([(annotation) (marker_annotation)] @attribute.test
  (#match? @attribute.test "(?-u)^@(\\w+\\.)*(\\w*Test|TestFactory|TestTemplate|Theory)\\s*(\\(|$)"))

([(annotation) (marker_annotation)] @skip
  (#match? @skip "(?-u)^@(\\w+\\.)*((Disabled|Ignore)\\b|Test\\([^)]*enabled\\s*=\\s*false)"))

((annotation) @skip.conditional (#match? @skip.conditional "^@(Disabled|Enabled)(On|If|For|In)"))

((method_invocation name: (identifier) @skip.inside)
  (#any-of? @skip.inside "assumeTrue" "assumeFalse" "assumeThat"))

(assert_statement) @assertion
((method_invocation name: (identifier) @assertion)
  (#match? @assertion "[aA]ssert|^(expect|verify|fail)$|^should"))

((method_invocation) @assertion.trivial
  (#match? @assertion.trivial "^([A-Za-z]+[.])?assertTrue[(]true[,)]"))
