//! A ticket's words in, context out.
#![allow(clippy::unwrap_used)]

use std::fs;

use pitcrew_agent_core::RepoPath;
use pitcrew_distiller::TreeSitter;
use pitcrew_scope::{Context, Form, Scope};
use pitcrew_storage::Root;

fn context(files: &[(&str, &str)], text: &str, tokens: usize) -> Context {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("outside.txt"), "Leaked").unwrap();
    let project = folder.path().join("project");
    for (name, content) in files {
        fs::create_dir_all(project.join(name).parent().unwrap()).unwrap();
        match content.strip_prefix("-> ") {
            #[cfg(unix)]
            Some(target) => std::os::unix::fs::symlink(target, project.join(name)).unwrap(),
            _ => fs::write(project.join(name), content).unwrap(),
        }
    }
    let mut paths: Vec<_> = files.iter().filter_map(|(name, _)| RepoPath::new(name)).collect();
    paths.sort();
    let (root, distiller) = (Root::open(&project).unwrap(), TreeSitter::default());
    let scope = Scope::new(&root, &paths, &distiller);
    scope.pack(&scope.find(text), tokens)
}

#[test]
fn files_are_found_as_people_name_them() {
    let files = [
        ("src/cart.rs", "struct Cart;\nimpl Cart {\n    fn new() {}\n    fn total() {}\n}\n"),
        ("src/order.rs", "struct Order;\nimpl Order {\n    fn total() {}\n}\n"),
        ("web/[id]/page.tsx", "export const PriceTag = () => <b />\n"),
        (
            "web/util/money.ts",
            "export class Money {\n  async toCents(): Promise<number> { return 1 }\n}\n",
        ),
        ("web/util/money.test.ts", "function toCents() {}\n"),
    ];
    for (text, wanted) in [
        ("See (src/cart.rs:12).", &["src/cart.rs"][..]),
        ("In Cart.rs and src\\order.rs", &["src/cart.rs", "src/order.rs"]),
        ("[it](https://example.com/shop/blob/main/src/order.rs#L2)", &["src/order.rs"]),
        ("`web/[id]/page.tsx` is slow", &["web/[id]/page.tsx"]),
        ("The PriceTag is wrong", &["web/[id]/page.tsx"]),
        ("Fix toCents()", &["web/util/money.ts"]),
        ("Fix Order::total", &["src/order.rs"]),
        ("Add `Cart::clear`", &["src/cart.rs"]),
        ("Tidy web/util/", &["web/util/money.test.ts", "web/util/money.ts"]),
        ("The total of an order, with `Vec::new` and ../other/src/cart.rs", &[]),
    ] {
        let pieces = context(&files, text, 2000).pieces;
        assert_eq!(pieces.iter().map(|it| it.path.as_str()).collect::<Vec<_>>(), wanted, "{text}");
    }
}

#[test]
fn a_large_file_keeps_whole_signatures_at_any_budget() {
    let function = |n| {
        format!("pub fn step_{n}(\n    a: u32,\n) -> u32 {{\n    let b = a + {n};\n    b\n}}\n")
    };
    let source: String = (0..200).map(function).collect();
    for tokens in [300, 333, 1000, 9000] {
        let piece = context(&[("big.rs", &source)], "Fix step_150", tokens).pieces.remove(0);
        assert_eq!((piece.form, piece.cut), (Form::Skeleton, tokens < 9000));
        assert!(piece.text.chars().count() <= tokens * 4);
        assert_eq!(piece.text.matches("pub fn").count(), piece.text.matches(") -> u32").count());
        assert_eq!(piece.text.matches("let b").collect::<Vec<_>>().len(), 1);
    }
}

#[cfg(unix)]
#[test]
fn nothing_outside_or_secret_is_shown() {
    let files =
        [("link.txt", "-> ../outside.txt"), ("prod.env", "Leaked"), ("a.txt", "-> prod.env")];
    let pieces = context(&files, "link.txt ../outside.txt prod.env a.txt", 2000).pieces;
    assert_eq!(
        pieces.iter().map(|it| (it.form, it.text.as_str())).collect::<Vec<_>>(),
        [(Form::Path, ""); 3]
    );
}
