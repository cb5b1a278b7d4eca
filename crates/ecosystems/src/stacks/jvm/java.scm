; Tests in Java: JUnit and TestNG. `source/captures.rs` explains the capture names.

(class_declaration name: (identifier) @name) @suite
(class_declaration (modifiers "abstract") name: (identifier) @name) @suite.uncollected
(interface_declaration name: (identifier) @name) @suite.uncollected
(method_declaration name: (identifier) @name) @function
(lambda_expression) @closure
((return_statement) @return (#eq? @return "return;"))

[(annotation) (marker_annotation)] @attribute

([(annotation) (marker_annotation)] @attribute.test
  (#match? @attribute.test "(?-u)^@(\\w+\\.)*(\\w*Test|TestFactory|TestTemplate|Theory)\\s*(\\(|$)"))

; In JUnit 3, a test is known by its name.
((class_declaration (superclass) @_parent (class_body (method_declaration name: (identifier) @name) @test))
  (#match? @_parent "TestCase$")
  (#match? @name "^test"))

((annotation) @label (#match? @label "(?-u)^@(\\w+\\.)*(DisplayName|Tag)\\(|^@\\w*Test\\([^)]*\\b(name|description)\\s*="))

([(annotation) (marker_annotation)] @skip
  (#match? @skip "(?-u)^@(\\w+\\.)*((Disabled|Ignore)\\b|Test\\([^)]*enabled\\s*=\\s*false)"))

((annotation) @skip.conditional (#match? @skip.conditional "^@(Disabled|Enabled)(On|If|For|In)"))

((method_invocation name: (identifier) @skip.inside)
  (#any-of? @skip.inside "assumeTrue" "assumeFalse" "assumeThat" "assumeNotNull"))
((method_invocation) @skip.inside (#match? @skip.inside "^(Assumptions[.])?abort[(]"))

(assert_statement) @assertion
((method_invocation name: (identifier) @assertion)
  (#match? @assertion "[aA]ssert|^(expect|verify|fail)$|^should"))

((method_invocation name: (identifier) @assertion.exact)
  (#match? @assertion.exact "^(assert(Array|Iterable)?Equals|assertSame|isEqualTo|equalTo|containsExactly)$"))
((method_invocation name: (identifier) @assertion.vague)
  (#match? @assertion.vague "^((assert|is)(NotNull|InstanceOf|NotEmpty)|notNullValue|assertDoesNotThrow)$"))

((catch_formal_parameter) @catch (#match? @catch "(?-u)\\b(Assertion(Failed)?Error|Throwable)\\b"))

((method_invocation) @assertion.trivial
  (#match? @assertion.trivial "^([A-Za-z]+[.])?assertTrue[(]true[,)]"))
