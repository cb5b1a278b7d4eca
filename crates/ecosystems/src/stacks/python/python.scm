; Tests in Python: pytest, unittest and Django. `source/captures.rs` explains the capture names.

(class_definition name: (identifier) @name) @suite

; pytest passes over a class that has neither the name of a suite nor a parent.
((class_definition name: (identifier) @name !superclasses) @suite.uncollected
  (#not-match? @name "^Test"))

((function_definition name: (identifier) @name) @test.outermost (#match? @name "^[tT]est"))
(function_definition) @function
((return_statement) @return (#eq? @return "return"))

(decorator) @attribute
((decorator) @attribute.fixture (#match? @attribute.fixture "(?-u)^@([\\w.]+[._])?fixture\\b"))

((decorator) @skip (#match? @skip "(?-u)^@(unittest\\.)?(skip|expectedFailure)\\b"))
((attribute) @skip (#match? @skip "(?-u)^(\\w+\\.)?mark\\.(skip|xfail)$"))

; Django adds `skipIfDBFeature` and `skipUnlessDBFeature`.
((decorator) @skip.conditional (#match? @skip.conditional "(?-u)^@(\\w+\\.)*skip(If|Unless)"))
((attribute) @skip.conditional (#match? @skip.conditional "(?-u)^(\\w+\\.)?mark\\.skipif$"))

((call function: (attribute) @skip.inside)
  (#any-of? @skip.inside "pytest.skip" "pytest.xfail" "self.skipTest"))
((raise_statement) @skip.inside (#match? @skip.inside "^raise (unittest[.])?SkipTest"))

((assignment) @skip.file
  (#match? @skip.file "(?-u)^(pytestmark\\s*=\\s*[\\w.]*skipif|__test__\\s*=\\s*False)"))
((assignment left: (identifier) @_variable right: [(list (call) @skip.file) (tuple (call) @skip.file)])
  (#eq? @_variable "pytestmark")
  (#match? @skip.file "^[a-z.]*skipif"))
((keyword_argument name: (identifier) @skip.file) (#eq? @skip.file "allow_module_level"))

((except_clause) @catch (#match? @catch "(?-u)^except(\\s*:| AssertionError\\b)"))
; In a part of a file, the `try` may be missing.
((ERROR) @catch (#match? @catch "(?-u)^except(\\s*:| AssertionError\\b)"))

(assert_statement) @assertion
((call function: [(identifier) @assertion (attribute attribute: (identifier) @assertion)])
  (#match? @assertion "[aA]ssert|raises|^(expect|verify|warns)$|^should"))

((assert_statement) @assertion.trivial (#match? @assertion.trivial "^assert (True|1 == 1) *(,|$)"))
((call) @assertion.trivial (#match? @assertion.trivial "^(self[.])?assertTrue[(]True[,)]"))

([(assert_statement) (call)] @assertion.exact
  (#match? @assertion.exact "(?s-u)^assert\\b.*==|^self\\.assert\\w*Equals?\\(")
  (#not-match? @assertion.exact
    "(?-u)^self\\.assertNot|(==\\s*(None|True|False|0|\\[\\]|\\{\\}|\"\"|'')\\s*(,|$))|^self.*,\\s*(None|True|False|0|\\[\\]|\\{\\}|\"\"|'')\\s*\\)$"))

([(assert_statement) (call)] @assertion.vague
  (#match? @assertion.vague
    "(?s-u)^assert [^=]*( is not None| != None| (>=?|!=) 0)\\s*(,|$)|^assert isinstance\\([^=]*$|^self\\.assert(IsNotNone|IsInstance)\\(|^self\\.assertGreater(Equal)?\\(.*, 0\\)$"))

; A bare value is checked for its truth alone, unless it is the answer to a question.
([(assert_statement) (call)] @assertion.vague
  (#match? @assertion.vague "(?-u)^(assert |self\\.assertTrue\\()[\\w.]+(\\([^()]*\\)|\\[[^\\]]*\\]|\\.\\w+)*\\)?$")
  (#not-match? @assertion.vague "(?-u)\\b_?(is|has|all|any|startswith|endswith|\\w*match|search|exists|\\w*equal|\\w*close|called)"))
