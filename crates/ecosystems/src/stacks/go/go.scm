; Tests in Go, also with testify. `source/captures.rs` explains the capture names.

((function_declaration name: (identifier) @name) @test (#match? @name "^(Test|Example|Fuzz)"))
((method_declaration name: (field_identifier) @name) @test (#match? @name "^Test"))

; A sketch of a file may show only the start of a test, which the parser leaves as loose tokens.
((ERROR "func" @test . (identifier) @name) (#match? @name "^(Test|Example|Fuzz)"))

((call_expression
  function: (selector_expression operand: (identifier) field: (field_identifier) @_method)
  arguments: (argument_list . (_) . (_) .) @arguments) @subtest
  (#eq? @_method "Run"))

[(function_declaration) (method_declaration)] @function
(func_literal) @closure
((return_statement) @return (#eq? @return "return"))

((selector_expression) @skip.inside
  (#match? @skip.inside "(?-u)^(t|tb|f|\\w+\\.T\\(\\))\\.Skip(f|Now)?$"))

((call_expression function: [(identifier) (selector_expression)] @assertion)
  (#match? @assertion
    "(?-u)^[\\w.()]*([aA]ssert|[rR]equire(\\(\\))?\\.)|^\\w*t\\.(Error|Fatal|Fail)|^(\\w+\\.)?([eE]xpect|verify)$"))

((call_expression) @assertion.trivial
  (#match? @assertion.trivial "^(assert|require)[.]True[(]t, true[,)]"))
