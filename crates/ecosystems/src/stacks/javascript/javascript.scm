; Tests in JavaScript and TypeScript: Jest, Vitest, Mocha, AVA, Jasmine, Playwright, node:test, tap,
; tape, uvu, QUnit, Bun and Deno. `source/captures.rs` explains the capture names.

; The test function may be followed by modifiers, as in `it.concurrent.only`, and by a table or a
; condition, as in `it.each([1, 2])`. Hooks and settings hang on the same function, and are no tests.
((call_expression function: (_) @_function arguments: (arguments (_)) @arguments) @test
  (#match? @_function
    "(?s-u)^(await\\s+)?([xf]?it|x?test|x?specify|Deno\\.test|QUnit\\.(test|only|skip|todo)|require\\(.(node:test|ava|tape).\\))(\\s*\\.\\w+)*(\\s*\\.(each|for|if|\\w+If|prop)\\b.*[)`](\\.(concurrent|sequential|only|skip|fails))*)?$")
  (#not-match? @_function
    "(?-u)^[^(`]*\\.(describe|suite|step|before\\w*|after\\w*|use|extend|scoped|macro|setTimeout|slow|on[A-Z]\\w*|mock|meta)\\b|\\.(each|for|if|\\w+If|prop|describe|suite)$")
  ; The next patterns read the forms of Deno in which the title does not come first.
  (#not-match? @test "(?-u)^Deno\\.test[.\\w]*\\(\\s*(\\{|(async\\s+)?function\\s+\\w)")
  ; Playwright's `test.skip(isMobile, 'why')` declares nothing.
  (#not-match? @test "(?-u)^test\\.(skip|fixme|fail)\\(\\s*[^\\s'\"`/]"))

((call_expression function: (_) @_function arguments: (arguments (_)) @arguments) @suite
  (#match? @_function
    "(?s-u)^(await\\s+)?([xf]?describe|x?context|suite|QUnit\\.module|(test|require\\(.node:test.\\))\\.(describe|suite))(\\s*\\.(only|skip|todo|fixme|serial|parallel|concurrent|sequential|shuffle))*(\\s*\\.(each|for|if|\\w+If)\\b.*[)`](\\.(concurrent|sequential|only|skip))*)?$"))

((call_expression
  function: (member_expression) @_function
  arguments: (arguments [(function_expression name: (_) @name) (object (pair key: (_) @_key value: (string) @arguments))])) @test
  (#match? @_function "^Deno[.]test")
  (#eq? @_key "name"))
((call_expression function: (member_expression) @_function arguments: (arguments) @arguments) @subtest
  (#eq? @_function "t.step"))

; A sketch of a file may show only the start of a test, which the parser leaves as loose tokens.
((ERROR [(identifier) (member_expression)] @test . "(" . [(string) (template_string)] @arguments)
  (#match? @test "^([xf]?it|x?test)([.](only|skip|serial|concurrent|fails|failing))*$"))
((ERROR (identifier) @focus . "(") (#any-of? @focus "fit" "fdescribe"))

; `t.test('adds', …)` is a test in tap, and a subtest inside another test. The second argument
; tells it from the `test` of a regular expression.
((call_expression
  function: (member_expression property: (property_identifier) @_method)
  arguments: (arguments (_) . (_)) @arguments) @test.outermost
  (#any-of? @_method "test" "it"))

; The test function under another name: `const math = suite('math')` in uvu, `base.extend({})` in
; Playwright and Vitest, or an import.
((variable_declarator name: (identifier) @alias value: (call_expression) @_value)
  (#match? @_value
    "(?-u)^((uvu\\.)?suite[(<]|(test|it|base\\w*)\\.extend\\b|require\\(.(node:test|ava|tape).\\)$)"))
((import_statement (import_clause (identifier) @alias) source: (string) @_module)
  (#match? @_module "^.(node:test|ava|tape).$"))
((import_specifier name: (identifier) @_imported alias: (identifier) @alias)
  (#any-of? @_imported "test" "it"))

((call_expression
  function: [(identifier) @callee (member_expression object: (identifier) @callee property: (_) @_modifier)]
  arguments: (arguments . [(string) (template_string)]) @arguments) @test
  (#any-of? @_modifier "only" "skip" "serial"))
((member_expression object: (identifier) @callee property: (property_identifier) @focus)
  (#eq? @focus "only"))
((member_expression object: (identifier) @callee property: (property_identifier) @skip)
  (#eq? @skip "skip"))

; Marks among the modifiers.
((member_expression object: (_) @_function property: (property_identifier) @focus)
  (#eq? @focus "only")
  (#match? @_function "(?-u)^(it|test|specify|describe|suite|context|QUnit|tap|t|Deno\\.test|require\\(.node:test.\\))(\\s*\\.|$)"))
((member_expression object: (_) @_function property: (property_identifier) @skip)
  (#any-of? @skip "skip" "ignore" "todo" "fails" "failing" "fixme")
  (#match? @_function "(?-u)^(it|test|specify|describe|suite|context|QUnit|tap|Deno\\.test|require\\(.node:test.\\))(\\s*\\.|$)"))
((property_identifier) @skip.conditional (#any-of? @skip.conditional "skipIf" "runIf" "todoIf"))
((member_expression) @skip.conditional (#any-of? @skip.conditional "test.if" "it.if" "describe.if"))

; Marks in the function's name.
((expression_statement) @focus (#match? @focus "^f(it|describe)([(]|[.]each)"))
((identifier) @skip (#any-of? @skip "xit" "xtest" "xspecify" "xdescribe" "xcontext"))

; Marks among the options: `test('adds', { skip: true }, …)`.
((call_expression
  function: (_) @_function
  arguments: (arguments (object [(pair) @focus (pair) @skip (pair) @skip.conditional])))
  (#match? @_function "(?-u)\\b(it|test|describe|suite)$")
  (#match? @focus "(?-u)^only:\\s*true")
  (#match? @skip "(?-u)^(skip|todo|ignore):\\s*(true|['\"`])")
  (#match? @skip.conditional "^(skip|ignore):")
  (#not-match? @skip.conditional "(?-u)^(skip|ignore):\\s*(true|false|['\"`])"))

((call_expression) @skip.inside
  (#match? @skip.inside "^((t|ctx|context|this)[.]skip|t[.]todo)[(]"))
((expression_statement) @skip.inside (#match? @skip.inside "^pending[(](['\")])"))

[(arrow_function) (function_expression) (function_declaration) (method_definition)] @closure
((return_statement) @return (#any-of? @return "return" "return;"))

([(identifier) (property_identifier)] @assertion
  (#match? @assertion "[aA]ssert|^(expect(Type[A-Za-z]*|Async)?|should|verify)$"))

; AVA, tap and tape hand their assertions to the test.
((member_expression) @assertion
  (#match? @assertion
    "(?-u)^[a-z]?t\\.(is|not\\w*|true|false|truthy|falsy|ok|like|same|has\\w*|type|error|regex|snapshot|fail|rejects|resolves|(deep|strict|loose)\\w+|(equal|match|throws|doesNot)\\w*)$"))

((call_expression) @assertion.trivial
  (#match? @assertion.trivial
    "^((assert|assert[.]ok|expect|t[.](true|ok))[(]true[,)]|expect[(]1[)][.]toBe[(]1[)])"))

((call_expression) @assertion.exact
  (#match? @assertion.exact
    "(?s-u)^(expect\\(.*\\)\\s*(\\.resolves)?\\.(to(Be|Equal|StrictEqual|BeCloseTo|HaveLength)|to(\\.deep|\\.be)?\\.(equal|eql|eq))|([a-z]?t\\.)?(assert|[a-z]?t)\\.(is|same|strictSame|equals?|(deep|strict|deepStrict)Equal)|(strict|deep|deepStrict)Equal|assertEquals)\\(")
  (#not-match? @assertion.exact "(?-u)[(,]\\s*(null|undefined|true|false|0|\\[\\]|''|\"\")\\s*\\)$"))

([(call_expression) (member_expression)] @assertion.vague
  (#match? @assertion.vague
    "(?s-u)^expect\\(.*\\)\\s*(\\.resolves)?\\.(toBeDefined\\(\\)|not\\.toBe(Null|Undefined|NaN)\\(\\)|not\\.toBe\\((null|undefined)\\)|toBeGreaterThan(OrEqual)?\\(0\\)|toBe(InstanceOf|TypeOf)\\([^()]*\\)|toEqual\\(expect\\.any\\w*\\(\\w*\\)\\)|to\\.(exist|be\\.ok|not\\.be\\.(null|undefined)|be\\.an?\\([^()]*\\)))$|^(assert|t)\\.(not\\w*\\(.*,\\s*(null|undefined)\\)$|(exists|isDefined|isNotNull)\\()|^(expect|assert[.\\w]*|t\\.\\w+)\\(\\s*typeof\\s|^(assert(\\.ok)?|t\\.(ok|true))\\([^&]*(\\s>=? 0|!==? (null|undefined))\\)$"))

; A bare value is checked for its truth alone, unless it is the answer to a question.
((call_expression) @assertion.vague
  (#match? @assertion.vague
    "(?-u)^((t\\.)?assert(\\.ok)?|t\\.(ok|truthy))\\((await )?[\\w.]+(\\([^()]*\\)|\\[[^\\]]*\\]|\\??\\.\\w+)*(,\\s*['\"`].*)?\\)$|^expect\\([^=<>]*\\)\\.toBeTruthy\\(\\)$")
  (#not-match? @assertion.vague "(?-u)\\b(is[A-Z]|has|includes|every|some|startsWith|endsWith|match|test\\(|equals|called)"))
