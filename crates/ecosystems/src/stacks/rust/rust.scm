; Tests in Rust. `source/captures.rs` explains the capture names.

(mod_item name: (identifier) @name body: (declaration_list)) @suite
(function_item name: (identifier) @name) @function

; A sketch of a file may show only the start of a test, which the parser leaves as loose tokens.
(ERROR "fn" @function . (identifier) @name)

(closure_expression) @closure
((return_expression) @return (#eq? @return "return"))

; Macros such as `proptest!` take whole tests as their input.
((macro_invocation (token_tree) @embedded) (#match? @embedded "(?-u)#\\[[\\w:]*test"))
((macro_rule right: (token_tree) @embedded) (#match? @embedded "(?-u)#\\[[\\w:]*test"))

(attribute_item) @attribute

; `#[test]`, `#[tokio::test]`, `#[rstest]` and `#[test_case(1)]`, also as the last part of a `cfg_attr`.
((attribute) @attribute.test
  (#match? @attribute.test
    "(?s-u)^(\\w+::)*(test\\w*|\\w*test)\\s*(\\(|$)|^cfg_attr\\(.*,\\s*(\\w+::)*(test\\w*|\\w*test)(\\([^()]*\\))?[,\\s]*\\)$"))

((attribute) @skip (#match? @skip "(?-u)^(ignore\\b|cfg\\((any\\(\\)|false|FALSE)\\))"))

((attribute) @skip.conditional
  (#match? @skip.conditional
    "(?s-u)^(cfg_attr\\(.*,\\s*ignore\\b|should_panic|cfg\\((all\\(test,\\s*)?feature\\b)"))

; The arguments of a macro are bare tokens, so assertions are found by name and not as calls.
([(identifier) (field_identifier)] @assertion
  (#match? @assertion "[aA]ssert|^(expect|verify)$|^should_"))

((macro_invocation) @assertion.trivial
  (#match? @assertion.trivial "^assert(![(]true[,)]|_eq![(]1, 1[)])"))

((macro_invocation) @assertion.exact
  (#match? @assertion.exact "(?s-u)^(\\w+::)*assert(_eq!|!\\(.*==|!\\(\\s*matches!|_matches!)")
  (#not-match? @assertion.exact "(?-u)(,|==)\\s*((None|true|false|0)\\s*[,)]|Err\\()"))

((macro_invocation) @assertion.vague
  (#match? @assertion.vague
    "(?s-u)^assert!\\(([^&]*(\\.is_(ok|some)\\(\\)|\\s(>=?|!=) 0)|\\s*![^&]*\\.is_(empty|err|none)\\(\\)|\\s*matches!\\(.*,\\s*(Ok|Some)\\((_|\\.\\.)\\)\\s*\\))\\s*(,\\s*\".*)?,?\\s*\\)$|^assert_ne!\\(.*,\\s*(None|0|\"\")\\s*\\)$"))
