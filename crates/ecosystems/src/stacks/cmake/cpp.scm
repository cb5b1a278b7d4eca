; Tests in C and C++: GoogleTest, Catch2, doctest, Boost.Test, and harnesses such as Unity.
; `source/captures.rs` explains the capture names.

; The grammar takes `TEST(Cart, Adds) { … }` for a function whose parameters have only types.
((function_definition
  declarator: (function_declarator
    declarator: (identifier) @_macro
    parameters: (parameter_list . (parameter_declaration) @owner . (parameter_declaration) @name))) @test
  (#match? @_macro "^(GTEST_|TYPED_)?TEST(_[FP])?$"))

((function_definition
  declarator: (function_declarator
    declarator: (identifier) @_macro
    parameters: (parameter_list . (parameter_declaration) @name))) @test
  (#match? @_macro "^BOOST_(AUTO|FIXTURE)_TEST_CASE$"))

; It takes `TEST_CASE("adds") { … }` for a call, and a block after that.
((expression_statement (call_expression function: (identifier) @_macro arguments: (_) @arguments)) @test
  .
  (compound_statement) @body
  (#any-of? @_macro "TEST_CASE" "SCENARIO" "CATCH_TEST_CASE" "DOCTEST_TEST_CASE"))

((expression_statement
  (call_expression function: (identifier) @_macro arguments: (argument_list . (_) . (string_literal) @arguments))) @test
  .
  (compound_statement) @body
  (#eq? @_macro "TEST_CASE_METHOD"))

; In C a test is an ordinary function, which the same file hands to its harness.
(function_definition declarator: (function_declarator declarator: (identifier) @name @callee)) @test
((call_expression function: (identifier) @_macro arguments: (argument_list . (identifier) @alias))
  (#match? @_macro "^((MU_|mu_)?(RUN_TEST|run_test)|cmocka_unit_test\\w*)$"))

((call_expression function: (identifier) @_macro arguments: (argument_list (string_literal) (string_literal) @label))
  (#match? @_macro "TEST_CASE|SCENARIO"))
((call_expression) @label (#match? @label "^(SECTION|GIVEN|WHEN|THEN)[(]"))

(lambda_expression) @closure
(function_definition) @closure
((return_statement) @return (#eq? @return "return;"))

((parameter_declaration) @skip (#match? @skip "^DISABLED_"))
((call_expression function: (identifier) @_macro arguments: (argument_list (string_literal) (string_literal) @skip))
  (#match? @_macro "TEST_CASE|SCENARIO")
  (#match? @skip "\\[([.]|!hide|!mayfail|!shouldfail)"))
((call_expression function: (identifier) @skip.inside) (#any-of? @skip.inside "GTEST_SKIP" "SKIP" "TEST_IGNORE" "TEST_IGNORE_MESSAGE"))

((identifier) @assertion (#match? @assertion "^(\\w+_)?(EXPECT|ASSERT|REQUIRE|CHECK)(_|$)|^(assert|static_assert)"))

((identifier) @assertion.exact (#match? @assertion.exact "^(EXPECT|ASSERT)_(STR|FLOAT_|DOUBLE_)?EQ$|^TEST_ASSERT_EQUAL"))
((call_expression) @assertion.exact (#match? @assertion.exact "^(REQUIRE|CHECK)[(].* == "))
((call_expression) @assertion.vague
  (#match? @assertion.vague "^(EXPECT|ASSERT)_(NO_THROW|NE[(].*nullptr)|^(REQUIRE|CHECK)(_NOTHROW|[(].* != nullptr)"))

((call_expression) @assertion.trivial
  (#match? @assertion.trivial "^((EXPECT|ASSERT)_TRUE|REQUIRE|CHECK|assert)[(] *(true|1) *[)]"))
