; Tests in Kotlin: JUnit, kotlin.test and Kotest. `source/captures.rs` explains the capture names.

(class_declaration name: (identifier) @name) @suite
((class_declaration (modifiers (inheritance_modifier) @_modifier) name: (identifier) @name) @suite.uncollected
  (#eq? @_modifier "abstract"))
(function_declaration name: (identifier) @name) @function
((return_expression) @return (#eq? @return "return"))

((call_expression (call_expression (identifier) @_function (value_arguments) @arguments) (annotated_lambda)) @test.outermost
  (#any-of? @_function "test" "it" "xtest" "xit"))
((call_expression (call_expression (identifier) @_function (value_arguments) @arguments) (annotated_lambda)) @suite
  (#any-of? @_function "describe" "context" "xdescribe" "xcontext"))

(annotation) @attribute

((annotation) @attribute.test
  (#match? @attribute.test "(?-u)^@(\\w+\\.)*(Test|TestFactory|TestTemplate|\\w+Test)\\s*(\\(|$)")
  (#not-match? @attribute.test "^@(Before|After)"))

((annotation) @label (#match? @label "(?-u)^@(\\w+\\.)*(DisplayName|Tag)\\("))

((annotation) @skip (#match? @skip "(?-u)^@(\\w+\\.)*(Disabled|Ignore)\\b"))
((identifier) @skip (#any-of? @skip "xtest" "xit" "xdescribe" "xcontext"))
((annotation) @skip.conditional (#match? @skip.conditional "^@(Disabled|Enabled)(On|If|For|In)"))
((identifier) @skip.inside (#any-of? @skip.inside "assumeTrue" "assumeFalse" "assumeThat"))

((identifier) @assertion (#match? @assertion "^(assert|Assert|should)|^(expect|verify)$"))

((identifier) @assertion.exact
  (#any-of? @assertion.exact "assertEquals" "assertContentEquals" "assertSame" "isEqualTo" "shouldBe"))
((identifier) @assertion.vague
  (#any-of? @assertion.vague "assertNotNull" "assertIs" "isNotNull" "shouldNotBeNull" "assertDoesNotThrow"))

((call_expression) @assertion.trivial (#match? @assertion.trivial "^assert(True)?[(]true[,)]"))
