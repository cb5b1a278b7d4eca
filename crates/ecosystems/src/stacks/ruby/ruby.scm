; Tests in Ruby: RSpec, minitest and Rails. `source/captures.rs` explains the capture names.

(class name: (_) @name) @suite
((method name: (identifier) @name) @test (#match? @name "^test"))
(method) @function
(lambda) @closure
([(return) (next)] @return (#any-of? @return "return" "next"))
[(block) (do_block)] @closure

((call !receiver method: (identifier) @_method arguments: (argument_list) @arguments) @test
  (#any-of? @_method "it" "xit" "fit" "test" "specify" "xspecify" "scenario" "xscenario" "example" "xexample"))

; An example with no title goes by its code.
((call !receiver !arguments method: (identifier) @_method block: (_) @name) @test
  (#any-of? @_method "it" "xit" "fit" "specify"))

((call
  method: (identifier) @_method
  arguments: [(argument_list . (string)) @arguments (argument_list . [(constant) (scope_resolution)] @name)]) @suite
  (#match? @_method "^([xf]?(describe|context)|feature)$"))

((call) @focus (#match? @focus "^(RSpec[.])?f(it|describe|context)[ (]+['\"A-Z]"))
((identifier) @skip (#any-of? @skip "xit" "xspecify" "xscenario" "xexample" "xdescribe" "xcontext"))

((call method: (identifier) @_method arguments: (argument_list [(pair) (simple_symbol)] @skip))
  (#any-of? @_method "it" "specify" "describe" "context")
  (#match? @skip "^(:(skip|pending)$|:?(skip|pending)(:| *=>) *(true|['\"])|:?if(:| *=>) *false|:?unless(:| *=>) *true)"))

((call method: (identifier) @_method arguments: (argument_list [(pair) (simple_symbol)] @focus))
  (#any-of? @_method "it" "specify" "describe" "context")
  (#match? @focus "^(:focus|:?focus(:| *=>) *true)$"))

((call method: (identifier) @_method arguments: (argument_list (pair) @skip.conditional))
  (#any-of? @_method "it" "specify" "describe" "context")
  (#match? @skip.conditional "^:?(if|unless)(:| *=>)"))

((call) @skip.inside (#match? @skip.inside "^(skip|pending)[ (]"))
((body_statement (identifier) @skip.inside) (#any-of? @skip.inside "skip" "pending"))
((if_modifier body: (identifier) @skip.inside) (#any-of? @skip.inside "skip" "pending"))
((unless_modifier body: (identifier) @skip.inside) (#any-of? @skip.inside "skip" "pending"))

((identifier) @assertion
  (#match? @assertion "assert|^(refute|must_|wont_|should)|^(expect|is_expected|verify)$"))

((identifier) @assertion.exact
  (#any-of? @assertion.exact "assert_equal" "assert_same" "must_equal" "eq" "eql" "match_array" "contain_exactly"))
((identifier) @assertion.vague
  (#match? @assertion.vague "^((refute|assert_not)_(nil|empty)|assert_(kind|instance)_of|wont_be_nil|be_(truthy|present|an?|(a_)?kind_of|(an_)?instance_of))$"))
((call) @assertion.vague (#match? @assertion.vague "(?s)^expect[(].*[.](not_to|to_not) be_(nil|empty)$"))

((rescue) @catch (#match? @catch "(?-u)^rescue (Exception|Minitest::Assertion|RSpec::Expectations)\\b"))

((call) @assertion.trivial (#match? @assertion.trivial "^(assert[( ]true[)]?$|expect[(]true[)])"))
