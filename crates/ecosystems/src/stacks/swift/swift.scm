; Tests in Swift: XCTest, Swift Testing and Quick. `source/captures.rs` explains the capture names.

; Naming the child of a declaration would take a fifth of a second to compile, so `@name` is left out.
(class_declaration) @suite
((function_declaration) @test (#match? @test "^[^{]*?func test"))
(function_declaration) @function
(lambda_literal) @closure
((control_transfer_statement) @return (#eq? @return "return"))

((call_expression (simple_identifier) @_function (call_suffix (value_arguments) @arguments (lambda_literal))) @test
  (#any-of? @_function "it" "xit" "fit"))
((call_expression (simple_identifier) @_function (call_suffix (value_arguments) @arguments (lambda_literal))) @suite
  (#match? @_function "^[xf]?(describe|context)$"))

(attribute) @attribute
((attribute) @attribute.test (#match? @attribute.test "^@Test([(]|$)"))

((attribute) @skip (#match? @skip "(?s-u)^@(Test|Suite)\\(.*\\.disabled\\([\")]"))
((attribute) @skip.conditional (#match? @skip.conditional "(?s-u)^@(Test|Suite)\\(.*\\.(dis|en)abled\\(if:"))
((simple_identifier) @skip (#any-of? @skip "xit" "xdescribe" "xcontext"))
((call_expression (simple_identifier) @focus) (#any-of? @focus "fit" "fdescribe" "fcontext"))
((simple_identifier) @skip.inside (#match? @skip.inside "^XCT(Skip|ExpectFailure)"))

((simple_identifier) @assertion (#match? @assertion "[aA]ssert|^(expect|require|verify|XCTFail|XCTUnwrap)$"))

([(call_expression) (macro_invocation)] @assertion.trivial
  (#match? @assertion.trivial "^(XCTAssert(True)?|#expect)[(]true[,)]"))
