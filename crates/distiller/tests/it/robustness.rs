//! What holds for every language and any input.

use insta::assert_snapshot;
use pitcrew_distiller::{
    Distiller, Error, Language, MAX_SOURCE_BYTES, Skeleton, TreeSitter, excerpt, public_api,
};
use proptest::{prelude::*, sample::select, test_runner::RngSeed};

const LANGUAGES: &[Language] = &[
    Language::TypeScript,
    Language::Tsx,
    Language::JavaScript,
    Language::Rust,
    Language::Python,
    Language::Go,
    Language::Java,
    Language::CSharp,
    Language::Kotlin,
    Language::C,
    Language::Cpp,
    Language::Ruby,
    Language::Php,
    Language::Swift,
];

fn distill(language: Language, source: &str) -> Result<Skeleton, Error> {
    TreeSitter::default().distill(language, source)
}

fn refusal(language: Language, source: &str) -> String {
    distill(language, source).unwrap_err().to_string()
}

fn nested(open: &str, core: &str, close: &str, depth: usize) -> String {
    [&open.repeat(depth), core, &close.repeat(depth)].concat()
}

#[test]
fn languages_go_by_extension() {
    let paths = [
        "a.d.ts", "a.MTS", "a.cts", "a.tsx", "a.jsx", "a.mjs", "a.cjs", "a.Rs", "a.py", "a.h",
        "a.c", "a.md", "rs",
    ];
    let names = paths.map(|path| Language::from_path(path).map_or("-", Language::name));
    assert_snapshot!(names.join(" "), @"typescript typescript typescript tsx javascript javascript javascript rust python cpp c - -");
}

#[test]
fn size_is_limited() {
    assert_eq!(distill(Language::Rust, &" ".repeat(MAX_SOURCE_BYTES)), Ok(Skeleton::default()));
    assert_snapshot!(refusal(Language::Rust, &" ".repeat(MAX_SOURCE_BYTES + 1)), @"the source is 1048577 bytes long; the limit is 1048576");
}

#[test]
fn nesting_is_limited() {
    let modules = |depth| nested("mod m {\n", "", "}", depth);
    assert_eq!(distill(Language::Rust, &modules(64)).unwrap().symbols.len(), 64);
    assert_snapshot!(refusal(Language::Rust, &modules(65)), @"the source nests too deeply at line 65; the limit is 64 levels");
    assert_snapshot!(refusal(Language::Rust, &nested("m!{", "fn f() {}", "}", 65)), @"the source nests too deeply at line 1; the limit is 64 levels");
    assert_snapshot!(refusal(Language::Tsx, &"(\n".repeat(100_000)), @"the source nests too deeply at line 4097; the limit is 4096 levels");
}

#[test]
fn parse_work_is_limited() {
    // The lexer looks for the end of each comment, and finds the end of the file.
    assert_snapshot!(refusal(Language::JavaScript, &"/* a\n".repeat(8_000)), @"the source takes too much work to parse; the limit for its length is 420000 steps");
}

#[test]
fn deep_expressions_need_no_stack() {
    let union = format!("type T = 0{}\n", " | 1".repeat(20_000));
    assert_eq!(
        distill(Language::TypeScript, &union).unwrap().text,
        format!("type T=0{}\n", "|1".repeat(20_000))
    );
    let body = format!("fn f() {}", nested("{", "", "}", 4_096));
    assert_eq!(distill(Language::Rust, &body).unwrap().text, "fn f(){L1}\n");
}

#[test]
fn a_deep_ambiguous_parse_does_not_use_the_callers_stack() {
    let work = || distill(Language::TypeScript, &"{a:".repeat(4_000));
    let caller = std::thread::Builder::new().stack_size(128 << 10).spawn(work).unwrap();
    assert_eq!(caller.join().unwrap().unwrap().unparsed, [1..=1]);
}

#[test]
fn a_huge_name_is_not_copied_to_every_member() {
    let source = format!("impl {} {{ fn f() {{}} }}", "K".repeat(10_000));
    let skeleton = distill(Language::Rust, &source).unwrap();
    assert_eq!(skeleton.symbols[0].parent, Some("K".repeat(200) + "…"));
}

#[test]
fn no_lexer_hangs_or_aborts() {
    let indented: String = (0..600).map(|depth| " ".repeat(depth) + "if x:\n").collect();
    let cases = [
        (Language::Kotlin, "val x = 1\n@a".to_owned()),
        (Language::Kotlin, "class A\n@a(".to_owned()),
        (Language::Ruby, format!("x = <<{}\n", "A".repeat(300))),
        (Language::Ruby, format!("x <<\"{}\"\n", "a\n".repeat(200))),
        (Language::Ruby, format!("x({})\n", "<<AAAAAAA, ".repeat(100))),
    ];
    for (language, source) in cases {
        let start = source.split([' ', '(']).next().unwrap();
        assert!(distill(language, &source).unwrap().text.starts_with(start), "{source}");
    }
    assert_snapshot!(refusal(Language::Python, &indented), @"the source nests too deeply at line 257; the limit is 256 levels");
}

/// Any text, a jumble of tokens, or real code that stops anywhere.
fn sources() -> impl Strategy<Value = String> {
    const TOKENS: &str = "{|}|(|)|[|]|<|>|\n|\r\n| |;|,|=|=>|'|\"|`|${|/*|/**|*/|//|///|#[a]|@a|é|\
        \0|\u{feff}|a|m!|fn |mod |impl |#[cfg(test)]|const |class |export |function |# |```|\
        #if A\n|#else\n|#endif\n|API |def |end|:|\"\"\"|\\|<?php ";
    const CODE: &[&str] = &[
        include_str!("rust.rs"),
        include_str!("c.rs"),
        include_str!("cpp.rs"),
        include_str!("csharp.rs"),
        include_str!("go.rs"),
        include_str!("java.rs"),
        include_str!("javascript.rs"),
        include_str!("kotlin.rs"),
        include_str!("php.rs"),
        include_str!("python.rs"),
        include_str!("ruby.rs"),
        include_str!("swift.rs"),
        include_str!("typescript.rs"),
    ];
    let jumble = prop::collection::vec(select(TOKENS.split('|').collect::<Vec<_>>()), 0..60);
    let fixtures: Vec<_> = (CODE.iter().flat_map(|tests| tests.split("let source = r").skip(1)))
        .map(|test| test.trim_start_matches(['#', '"']))
        .collect();
    let truncated = (select(fixtures), 0..900_usize);
    prop_oneof![
        any::<String>(),
        jumble.prop_map(|tokens| tokens.concat()),
        truncated.prop_map(|(code, length)| code.chars().take(length).collect()),
    ]
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 2_000,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn any_input_gives_lines_that_exist(language in select(LANGUAGES), source in sources()) {
        let skeleton = distill(language, &source).unwrap();
        let file = 1..=source.lines().count();
        let symbols = skeleton.symbols.iter().map(|symbol| &symbol.lines);
        for lines in symbols.chain(&skeleton.unparsed) {
            prop_assert!(!lines.is_empty());
            prop_assert!(file.contains(lines.start()) && file.contains(lines.end()));
        }
        prop_assert!(skeleton.unparsed.is_sorted_by(|a, b| a.end() < b.start()));
        prop_assert_eq!(skeleton.unparsed.is_empty(), !skeleton.text.contains("unparsed, kept"));
    }

    #[test]
    fn blank_lines_do_not_change_an_api(language in select(LANGUAGES), source in sources()) {
        let api = public_api(language, &source).unwrap();
        if api.unparsed.is_empty() && source.ends_with('\n') {
            prop_assert_eq!(api, public_api(language, &(source + "\n")).unwrap());
        }
    }

    #[test]
    fn any_text_has_an_excerpt(path in select(&["a.md", "a.txt"][..]), text in sources()) {
        prop_assert_eq!(excerpt(path, &text).is_empty(), text.is_empty());
    }
}
