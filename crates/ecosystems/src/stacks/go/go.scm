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

((comment) @skip.file (#match? @skip.file "(?-u)^//(go:| \\+)build\\b.*\\bignore\\b"))
((selector_expression) @skip.inside
  (#match? @skip.inside "(?-u)^(t|tb|f|\\w+\\.T\\(\\))\\.Skip(f|Now)?$"))

((call_expression function: [(identifier) (selector_expression)] @assertion)
  (#match? @assertion
    "(?-u)^[\\w.()]*([aA]ssert|[rR]equire(\\(\\))?\\.)|^\\w*t\\.(Error|Fatal|Fail)|^(\\w+\\.)?([eE]xpect|verify)$"))

((call_expression) @assertion.trivial
  (#match? @assertion.trivial "^(assert|require)[.]True[(]t, true[,)]"))

; Without a library, an assertion is an `if` that reports a failure. Its condition is what is wrong.
((call_expression) @failure (#match? @failure "(?-u)^\\w*t\\.(Error|Fatal|Fail)"))

((if_statement condition: (_) @assertion.exact consequence: (_) @_body)
  (#match? @_body "(?-u)^\\{\\s*\\w*t\\.(Error|Fatal|Fail)")
  (#match? @assertion.exact "(?-u)!=\\s*([^ntf0\"\\s]|\"[^\"]|0\\.|n[^i]|t[^r]|f[^a])|![\\w.]*Equal\\(|\\bdiff != "))

((if_statement condition: (_) @assertion.vague consequence: (_) @_body)
  (#match? @_body "(?-u)^\\{\\s*\\w*t\\.(Error|Fatal|Fail)")
  (#match? @assertion.vague "(?-u)^((err != nil|!ok|[^|&]+ (== (nil|0|\"\")|<=? 0))( \\|\\| |$))+$")
  (#not-match? @assertion.vague "(?-u)^\\w*[eE]rr == nil"))

((call_expression) @assertion.exact
  (#match? @assertion.exact "(?-u)^(assert|require|s|suite)\\.(Equal|EqualValues|Exactly|JSONEq|InDelta|Len)f?\\(")
  (#not-match? @assertion.exact "(?-u)[(,]\\s*(nil|true|false|0|\"\")\\s*[,)]"))

((call_expression) @assertion.vague
  (#match? @assertion.vague "(?-u)^(assert|require|s|suite)\\.(NotNil|NotEmpty|NotZero|NoError|Positive|IsType)f?\\("))
