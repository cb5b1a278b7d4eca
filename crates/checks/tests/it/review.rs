use pitcrew_agent_core::{FileChange, RepoPath};
use pitcrew_checks::{Api, Check, review};

fn change(files: &[(&str, &str, &str)]) -> Vec<FileChange> {
    let text = |text: &str| (!text.is_empty()).then(|| text.to_owned());
    files
        .iter()
        .map(|(path, old, new)| FileChange::new(RepoPath::new(path).unwrap(), text(old), text(new)))
        .collect()
}

#[test]
fn leftovers_are_found_on_added_lines_only() {
    for (path, old, new, wanted) in [
        ("src/a.ts", "", "console.log(a)\n", "debug-leftover no-test"),
        ("src/a.ts", "console.log(a)\n", "  console.log(a)\n", "no-test"),
        ("src/a.ts", "", "/**\n * console.log(a)\n */\n// console.log(b)\n", ""),
        ("scripts/a.ts", "", "console.log(a)\n", ""),
        (
            "a.test.ts",
            "",
            "console.log(a)\ndebugger\n// @ts-ignore\n",
            "debug-leftover lint-silenced",
        ),
        (
            "tests/a.py",
            "",
            "breakpoint()\nx = 1  # noqa\ns = \"# TODO\"\n",
            "debug-leftover lint-silenced",
        ),
        ("tests/a.rs", "", "#[allow(unused, reason = \"why\")]\n// TODO: more\n", "new-todo"),
        ("src/a.rs", "", "fn a() {}\n#[test]\nfn b() {}\n", ""),
        ("README.md", "", "<!-- TODO -->\n", ""),
    ] {
        let rules: Vec<_> =
            review(&change(&[(path, old, new)])).into_iter().map(|it| it.rule).collect();
        assert_eq!(rules.join(" "), wanted, "{path}: {new}");
    }
}

#[test]
fn a_declaration_may_move_where_its_users_still_find_it() {
    let add = "export function add(a: number) {}\n";
    let sub = "export function sub() {}\n";
    let count = |files: &[(&str, &str, &str)]| {
        Api::new(&[files[0].0.to_owned()]).inspect(&change(files)).len()
    };
    assert_eq!(
        count(&[("a.ts", add, "function own() {}\nexport function add(a: number) { own() }\n")]),
        0
    );
    assert_eq!(
        count(&[
            ("a.ts", add, "export { add } from './b'\n"),
            ("b.ts", "", &format!("{add}{sub}"))
        ]),
        0
    );
    assert_eq!(count(&[("a.ts", "export { add } from './b'\n", "export { add } from './c'\n")]), 0);
    assert_eq!(
        count(&[
            ("a.go", "package a\nfunc Add() {}\n", "package a\n"),
            ("b.go", "", "package a\nfunc Add() {}\n")
        ]),
        0
    );
    assert_eq!(
        count(&[
            ("a.rs", "impl A { pub fn b() {} }\n", "mod c;\n"),
            ("c.rs", "", "impl A { pub fn b() {} }\n")
        ]),
        0
    );
    assert_eq!(
        count(&[
            ("a.py", "def add(a):\n    pass\n", "from b import add\n"),
            ("b.py", "", "def add(a):\n    pass\n")
        ]),
        0
    );

    let both = &format!("{add}{sub}");
    assert_eq!(
        count(&[
            ("u.ts", both, ""),
            ("u/index.ts", "", "export * from './a'\nexport { sub } from './b'\n"),
            ("u/a.ts", "", add),
            ("u/b.ts", "", sub)
        ]),
        0
    );
    assert_eq!(
        count(&[
            ("u.rs", "pub fn a() {}\n", ""),
            ("u/mod.rs", "", "mod b;\npub use b::*;\n"),
            ("u/b.rs", "", "pub fn a() {}\n")
        ]),
        0
    );
    assert_eq!(
        count(&[(
            "a.rs",
            "impl S { pub fn new(mut a: u8) -> S {} }\n",
            "impl S { pub fn new(b: u8) -> Self {} }\n"
        )]),
        0
    );
    assert_eq!(
        count(&[(
            "a.go",
            "package a\nfunc (s *S) Add(a int) {}\n",
            "package a\nfunc (t *S) Add(b int) {}\n"
        )]),
        0
    );
    assert_eq!(count(&[("a.ts", "function add(b: number) {}\nexport { add }\n", add)]), 0);
    assert_eq!(count(&[("a.py", "def a():\n    pass\n", "logger = 1\ndef a():\n    pass\n")]), 0);

    assert_eq!(count(&[("a.ts", add, ""), ("b.ts", "", add)]), 1);
    assert_eq!(count(&[("a.ts", add, "import {\n  add,\n} from './b'\n"), ("b.ts", "", add)]), 1);
    for (path, old, new) in [
        ("a.ts", "export { a } from './b'\n", "export { a as b } from './b'\n"),
        ("a.ts", "export { A } from './b'\n", "export type { A } from './b'\n"),
        ("a.ts", "export * from './b'\n", "export * from './c'\n"),
        ("a.rs", "pub use m::{A};\n", "pub use m::{A, B};\n"),
    ] {
        assert!(count(&[(path, old, new)]) > 0, "{new}");
    }
    assert_eq!(count(&[("a.ts", add, "const a = 1\n"), ("b.ts", "", add)]), 1);
    assert_eq!(count(&[("a.ts", add, &add.replace("number", "string"))]), 1);
    assert_eq!(count(&[("a.ts", add, &format!("{add}{sub}"))]), 1);
    assert!(
        count(&[("a.ts", "export { add, sub } from './b'\n", "export { add } from './b'\n")]) > 0
    );
}
