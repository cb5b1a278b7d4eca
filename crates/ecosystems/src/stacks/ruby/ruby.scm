; Tests in Ruby: RSpec, minitest and Rails. `source/captures.rs` explains the capture names.

(class name: (_) @name) @suite
((method name: (identifier) @name) @test (#match? @name "^test"))
(method) @function
(lambda) @closure
((return) @return (#eq? @return "return"))

((call !receiver method: (identifier) @_method arguments: (argument_list) @arguments) @test
  (#any-of? @_method "it" "xit" "fit" "test" "specify" "xspecify" "scenario"))

((call
  method: (identifier) @_method
  arguments: [(argument_list . (string)) @arguments (argument_list . [(constant) (scope_resolution)] @name)]) @suite
  (#match? @_method "^[xf]?(describe|context)$"))

((call) @focus (#match? @focus "^f(it|describe|context)[ (]+['\"A-Z]"))
((identifier) @skip (#any-of? @skip "xit" "xspecify" "xdescribe" "xcontext"))

((call method: (identifier) @_method arguments: (argument_list [(pair) (simple_symbol)] @skip))
  (#any-of? @_method "it" "specify" "describe" "context")
  (#match? @skip "^(:(skip|pending)$|(skip|pending): *(true|['\"]))"))

((call) @skip.inside (#match? @skip.inside "^(skip|pending)[ (]"))
((body_statement (identifier) @skip.inside) (#any-of? @skip.inside "skip" "pending"))
((if_modifier body: (identifier) @skip.inside) (#any-of? @skip.inside "skip" "pending"))
((unless_modifier body: (identifier) @skip.inside) (#any-of? @skip.inside "skip" "pending"))

((identifier) @assertion
  (#match? @assertion "assert|^(refute|must_|wont_|should)|^(expect|is_expected|verify)$"))

((call) @assertion.trivial (#match? @assertion.trivial "^(assert[( ]true[)]?$|expect[(]true[)])"))
