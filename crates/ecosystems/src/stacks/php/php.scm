; Tests in PHP: PHPUnit and Pest. `source/captures.rs` explains the capture names.

(class_declaration name: (name) @name) @suite
(class_declaration (abstract_modifier) name: (name) @name) @suite.uncollected
(trait_declaration name: (name) @name) @suite.uncollected
((method_declaration name: (name) @name) @test (#match? @name "^test"))
(method_declaration name: (name) @name) @function
(anonymous_function) @closure
((return_statement) @return (#eq? @return "return;"))

((function_call_expression function: (name) @_function arguments: (arguments (argument)) @arguments) @test
  (#any-of? @_function "it" "test"))
((function_call_expression function: (name) @_function arguments: (arguments) @arguments) @suite
  (#eq? @_function "describe"))

(attribute_group) @attribute
((attribute) @attribute.test (#match? @attribute.test "(^|\\\\)Test$"))
((comment) @attribute @attribute.test (#match? @attribute.test "(?-u)@test\\b"))

((attribute) @label (#match? @label "(?-u)^[\\w\\\\]*(TestDox|Ticket|Group)\\("))

((attribute) @skip.conditional (#match? @skip.conditional "^Requires"))
((comment) @attribute @skip.conditional (#match? @skip.conditional "(?-u)@requires\\b"))
((name) @skip.inside (#any-of? @skip.inside "markTestSkipped" "markTestIncomplete"))

((member_call_expression object: (_) @_test name: (name) @skip)
  (#any-of? @skip "skip" "todo")
  (#match? @_test "^(it|test|describe)[(]"))
((member_call_expression object: (_) @_test name: (name) @focus)
  (#eq? @focus "only")
  (#match? @_test "^(it|test|describe)[(]"))

((name) @assertion (#match? @assertion "[aA]ssert|^(expect|expectException[A-Za-z]*|verify)$|^should"))

((name) @assertion.exact (#any-of? @assertion.exact "assertSame" "assertEquals" "toBe" "toEqual"))
((name) @assertion.vague
  (#match? @assertion.vague "^assert(NotNull|NotEmpty|InstanceOf|Is(Array|String|Int|Float|Numeric|Bool|Object))$"))

([(member_call_expression) (scoped_call_expression) (function_call_expression)] @assertion.trivial
  (#match? @assertion.trivial "^(([$]this->|self::|static::)assertTrue|expect)[(]true[,)]"))
