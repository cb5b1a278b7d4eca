//! A ticket's words in, context out.
#![allow(clippy::unwrap_used)]

use std::fs;

use pitcrew_agent_core::RepoPath;
use pitcrew_distiller::TreeSitter;
use pitcrew_scope::{Cache, Context, Form, History, Hit, Scope};
use pitcrew_storage::Root;

struct Tree {
    folder: tempfile::TempDir,
    root: Root,
    paths: Vec<RepoPath>,
    distiller: TreeSitter,
}

impl Tree {
    fn new(files: &[(&str, &str)]) -> Self {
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
        Self {
            root: Root::open(&project).unwrap(),
            folder,
            paths,
            distiller: TreeSitter::default(),
        }
    }

    fn scope(&self) -> Scope<'_> {
        Scope::new(&self.root, &self.paths, &self.distiller)
    }
}

fn context(files: &[(&str, &str)], text: &str, tokens: usize) -> Context {
    let tree = Tree::new(files);
    tree.scope().pack(&tree.scope().find(text), tokens)
}

fn paths(hits: &[Hit]) -> Vec<&str> {
    hits.iter().map(|hit| hit.path.as_str()).collect()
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
        ("Nothing of the kind", &[]),
    ] {
        let found = Tree::new(&files).scope().find(text);
        let mut best = paths(&found.files[..found.files.len().min(wanted.len().max(1))]);
        best.sort_unstable();
        assert_eq!(best, wanted, "{text}");
    }
}

#[test]
fn a_large_file_keeps_whole_signatures_at_any_budget() {
    let function = |n| {
        format!("pub fn step_{n}(\n    a: u32,\n) -> u32 {{\n    let b = a + {n};\n    b\n}}\n")
    };
    let source: String = (0..200).map(function).collect();
    for tokens in [300, 333, 1000, 3000] {
        let piece = context(&[("big.rs", &source)], "Fix step_150", tokens).pieces.remove(0);
        assert_eq!((piece.form, piece.cut), (Form::Skeleton, tokens < 3000));
        assert!(piece.text.chars().count() <= tokens * 4);
        assert_eq!(
            piece.text.matches("pub fn").count(),
            piece.text.replace(' ', "").matches(")->u32").count()
        );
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

const SHOP: &[(&str, &str)] = &[
    ("shop/coupons.py", "def apply_coupon(cart):\n    raise Error('coupon has expired')\n"),
    ("shop/ledger.py", "def post(entry):\n    return entry\n"),
    ("shop/views.py", "def checkout(cart):\n    return cart\n"),
    ("examples/coupons.py", "def apply_coupon(cart):\n    print('coupon has expired')\n"),
    ("tests/test_coupons.py", "def test_expired_coupon(): pass\n"),
];

#[test]
fn plain_words_find_the_code_with_its_tests_apart() {
    let found = Tree::new(SHOP).scope().find("Expiring coupons are still applied");
    assert_eq!(
        (paths(&found.files), paths(&found.tests)),
        (vec!["shop/coupons.py", "examples/coupons.py"], vec!["tests/test_coupons.py"])
    );
    assert!(found.files[0].why.contains("coupons"));
}

#[test]
fn the_innermost_frame_of_a_trace_comes_first() {
    let trace = "It crashes\nTraceback (most recent call last):\n  File \"/srv/app/shop/views.py\", line 2\n  File \"/srv/app/shop/ledger.py\", line 2\n";
    let found = Tree::new(SHOP).scope().find(trace);
    assert_eq!(
        (paths(&found.files), &*found.files[0].why),
        (vec!["shop/ledger.py", "shop/views.py"], "in the stack trace")
    );
}

#[test]
fn what_nobody_here_wrote_is_passed_over() {
    let code = "function coupon() {}\n";
    let minified = "coupon();".repeat(500);
    let huge = "coupon()\n".repeat(200_000);
    let tree = Tree::new(&[
        (".gitattributes", "api/** linguist-generated\n"),
        (".ignore", "\u{FEFF}legacy/\r\n"),
        ("api/client.js", code),
        ("legacy/old.js", code),
        ("vendor/their.js", code),
        ("made.js", "// Code generated by a tool. DO NOT EDIT.\nfunction coupon() {}\n"),
        ("packed.js", &minified),
        ("binary.js", "coupon\0"),
        ("huge.js", &huge),
        ("ours.js", code),
    ]);
    let found = tree.scope().find("coupon");
    assert_eq!(
        (paths(&found.files), &*found.notes[0]),
        (vec!["ours.js"], "not searched, being over 1 MiB: huge.js")
    );
}

struct Log(&'static str);

impl History for Log {
    fn version(&self) -> String {
        self.0.to_owned()
    }

    fn commits(&self) -> Vec<(String, Vec<String>)> {
        vec![("Round the total".to_owned(), vec![self.0.to_owned()])]
    }
}

#[test]
fn a_stale_or_damaged_cache_changes_no_answer() {
    let tree = Tree::new(&[("a.rs", "fn total() {}\n"), ("b.rs", "fn total() {}\n")]);
    let folder = tree.folder.path().join("cache");
    let best = |log: Log| {
        let [cold, cached] = [tree.scope(), tree.scope().with_cache(Cache::at(folder.clone()))]
            .map(|it| it.with_history(&log).find("Round totals"));
        assert_eq!(format!("{cold:?}"), format!("{cached:?}"));
        cold.files[0].path.to_string()
    };
    assert_eq!([best(Log("a.rs")), best(Log("a.rs")), best(Log("b.rs"))], ["a.rs", "a.rs", "b.rs"]);
    fs::write(tree.root.path().join("b.rs"), "fn other() {}\n").unwrap();
    assert_eq!(best(Log("b.rs")), "a.rs");
    for file in folder.read_dir().unwrap().map(|entry| entry.unwrap().path()) {
        let whole = fs::read(&file).unwrap();
        for at in 0..whole.len() {
            let mut flipped = whole.clone();
            flipped[at] ^= 1;
            for damaged in [&flipped[..], &whole[..at]] {
                fs::write(&file, damaged).unwrap();
                assert_eq!(best(Log("b.rs")), "a.rs");
            }
        }
    }
}

#[test]
fn a_body_is_shown_by_name_or_by_lines() {
    let tree = Tree::new(&[(
        "src/cart.rs",
        "impl Cart {\n    fn total() { 1 }\n}\nimpl Order {\n    fn total() { 2 }\n}\n",
    )]);
    for (paths, symbol) in
        [(&tree.paths[..], "Order::total"), (&[], "Order.total()"), (&tree.paths, "L5")]
    {
        assert_eq!(
            tree.scope().body(paths, symbol, 500).pieces[0].text.trim(),
            "[L5-5, in full]\n    fn total() { 2 }"
        );
    }
    assert!(
        ["clear", "9-99", "3-1"].iter().all(|symbol| tree
            .scope()
            .body(&tree.paths, symbol, 500)
            .pieces
            .is_empty())
    );
}

#[test]
fn a_wrapped_function_is_found_and_a_cut_body_says_where_to_go_on() {
    let source = format!(
        "(function () {{\n  function parse(text) {{\n{}  }}\n}})()\n",
        "    step()\n".repeat(100)
    );
    let tree = Tree::new(&[("a.js", &source)]);
    let shown = |tokens| tree.scope().body(&[], "parse", tokens).pieces.remove(0).text;
    assert!(shown(1000).starts_with("[L2-103, in full]"));
    let cut = shown(50);
    assert!(
        cut.starts_with(&format!("[L2-103, cut before L{}]", 1 + cut.lines().count())),
        "{cut}"
    );
}

#[test]
fn a_folder_brings_no_file_that_is_ignored() {
    let tree = Tree::new(&[
        (".cursorignore", "hidden.*"),
        ("web/a.ts", "let a"),
        ("web/hidden.ts", "let b"),
        ("web/hidden.md", "c"),
    ]);
    let folder = Vec::from_iter(RepoPath::new("web"));
    for context in [
        tree.scope().outline(&folder, 500),
        tree.scope().pack(&tree.scope().find("Tidy ./web/"), 500),
    ] {
        assert_eq!(Vec::from_iter(context.pieces.iter().map(|it| it.path.as_str())), ["web/a.ts"]);
    }
}

#[test]
fn a_back_end_ticket_leaves_the_front_end_out_of_its_likely_files() {
    let tree = Tree::new(&[
        ("api/orders.py", "def cancel_order(order):\n    order.cancelled = True\n"),
        ("web/package.json", r#"{"dependencies": {"react": "19"}}"#),
        ("web/src/CancelOrder.tsx", "export function CancelOrder(order) { cancelOrder(order) }\n"),
        ("web/src/orders.ts", "export function cancelOrder(order) { return order.cancelled }\n"),
    ]);
    let has_front_end = |text: &str, labels: &[&str]| {
        let labels = Vec::from_iter(labels.iter().map(ToString::to_string));
        let found = tree.scope().find_labelled(text, &labels);
        found.likely().any(|hit| hit.path.as_str().starts_with("web/"))
    };
    assert!(!has_front_end("The endpoint to cancel an order refuses a cancelled order", &[]));
    assert!(!has_front_end("Cancel an order through the API. No UI changes.", &[]));
    assert!(!has_front_end("Cancel an order", &["backend"]));
    assert!(has_front_end("Cancel an order", &["backend", "frontend"]));
    assert!(has_front_end("A button calls the endpoint to cancel an order", &[]));
    assert!(has_front_end("Cancel an order through the API, in web/src/orders.ts", &[]));
}
