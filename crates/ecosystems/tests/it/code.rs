//! Source text in, its functions and their wrong versions out.

use pitcrew_agent_core::RepoPath;
use pitcrew_ecosystems::code::{Program, Stub};

fn program(name: &str, text: &str) -> Program {
    Program::of(&RepoPath::new(name).unwrap(), text).unwrap_or_else(|| panic!("{name}: {text}"))
}

fn stubbed(program: &Program, stub: Stub<'_>) -> Option<String> {
    program.stubbed(&Vec::from_iter(program.functions.iter().enumerate()), stub)
}

const SAMPLES: &[(&str, &str, &str)] = &[
    (
        "a.py",
        "class A:\n    def __init__(self): self.n = 1\n\n    async def all(self):\n        \"\"\"Docs.\"\"\"\n        yield self.n\n",
        "__init__ all",
    ),
    (
        "b.py",
        "@t.overload\ndef edit(a: str) -> str: ...\n@cache\ndef edit(a):\n    return a\n",
        "edit",
    ),
    (
        "a.ts",
        "#!/usr/bin/env node\nconst add = (a: number) => (b: number) => ({ a, b });\nclass A { set n(it: number) {} }\napp.get('/', () => 1);\n",
        "add n (anonymous)",
    ),
    (
        "a.go",
        "package a\n\nfunc (c *Cart) Split(n int) (a, b int, err error) {\n\treturn\n}\n",
        "Split",
    ),
    (
        "a.rs",
        "const fn zero() -> u8 { 0 }\nfn all() -> io::Result<(Vec<u8>, Option<Cart>)> { load() }\n#[cfg(test)]\nmod tests {\n    fn helper() {}\n}\n",
        "zero all",
    ),
    (
        "A.java",
        "class A {\n  A() { super(1); }\n  int[][] all() { return null; }\n  java.util.List<Long> some() { return null; }\n}\n",
        "A all some",
    ),
    (
        "a.kt",
        "fun add(a: Int) = a + 1\nfun all(): List<Cart>? = load()\nfun save() {\n    write()\n}\n",
        "add all save",
    ),
    (
        "A.cs",
        "class A {\n  int Size => 1;\n  int Top { get { return 1; } set => top = value; }\n  async Task<bool> Has(out int n) => await B();\n}\n",
        "Size Top Top Has",
    ),
    ("a.rb", "def add(a) = a + 1\ndef self.all\n  load\nrescue IOError\n  []\nend\n", "add all"),
    (
        "a.php",
        "<?php\nfunction all(): Cart { return load(); }\nfunction each() { yield 1; }\n",
        "all each",
    ),
    (
        "a.cpp",
        "int add(int a);\nconst char *A::name() const { return n; }\nauto size() -> size_t { return 1; }\n",
        "name size",
    ),
];

#[test]
fn every_stub_leaves_a_file_that_parses() {
    for (name, text, functions) in SAMPLES {
        for text in [(*text).to_owned(), text.replace('\n', "\r\n")] {
            let read = program(name, &text);
            let names: Vec<_> = read.functions.iter().map(|it| it.name.as_str()).collect();
            assert_eq!(names.join(" "), *functions);
            for stub in
                [Stub::Throw, Stub::Value(0), Stub::Value(1), Stub::Trace("/a \"b\"".as_ref())]
            {
                let edited = stubbed(&read, stub).unwrap();
                assert!(program(name, &edited).functions.len() >= names.len(), "{edited}");
            }
        }
    }
}

#[test]
fn a_rust_function_gets_the_values_that_its_type_allows() {
    for (returned, values, has_wrong_value) in [
        ("", "() ()", true),
        ("-> Option<u8>", "None Some(1)", true),
        ("-> Result<(), String>", r#"Ok(()) Err("stub".into())"#, true),
        ("-> Result<(), Error>", "Ok(()) Ok(())", false),
        ("-> io::Result<bool>", "Ok(false) Ok(true)", false),
        ("-> Cart", "", false),
    ] {
        let read = program("a.rs", &format!("fn f() {returned} {{ g() }}"));
        let function = &read.functions[0];
        let statements = (0..2).filter_map(|which| read.statement(function, 0, Stub::Value(which)));
        let found =
            statements.collect::<Vec<_>>().join(" ").replace("return ", "").replace(';', "");
        assert_eq!((found.as_str(), function.has_wrong_value()), (values, has_wrong_value));
    }
}

#[test]
fn comments_docstrings_and_layout_change_no_token() {
    let tokens = |text| program("a.py", text).functions.remove(0).tokens;
    let plain = tokens("def f(a):\n    if a:\n        g()\n    h()\n");
    assert_eq!(plain, tokens("def f( a ):\n  'Docs.'\n  if a:  # Why.\n    g()\n\n  h()\n"));
    assert_ne!(plain, tokens("def f(a):\n    if a:\n        g()\n        h()\n"));
}

#[test]
fn mutants_are_made_only_in_bodies() {
    let read = program(
        "a.js",
        "const MAX = 3;\nfunction f(n = 2) {\n  if (n < MAX) return 'a' + n;\n  return !n;\n}\n",
    );
    let edits: Vec<_> = read.mutants.iter().map(|it| (it.line, it.edit.as_str())).collect();
    assert_eq!(edits, [(3, "`<` to `<=`"), (4, "`!` removed")]);
    assert!(read.mutated(&read.mutants[0]).contains("n <= MAX"));
}
