//! The evidence page, as `verify --html` and `report` write it.

use pitcrew_testkit::Project;

use super::changed_tests::{self, HOLLOW, NEW, OLD};
use super::{json_of, verify};
use crate::{assert_has, run, with_rust};

const CAPPED: &str = "pub fn tax(net: u32) -> u32 {\n    let free = net < 5;\n    if free { 0 } else { net / 4 }\n}\n";
const QUARTER: &str =
    "// SHOP-2 AC1\n#[test]\nfn is_a_quarter() {\n    assert_eq!(shop::tax(40), 10);\n}\n";
/// What the page says of that change, in its order.
const STORY: [&str; 7] = [
    "proven",
    "assert_eq!(shop::tax(40), 10);",
    "On the base it failed:",
    "left: 8",
    "the body of <code>tax</code> was only <code>return 0;</code>",
    ">    let free = net &lt; 5;</p></div>\n<p class=\"remark untested\">",
    "<code>&lt;</code> to <code>&lt;=</code>",
];

#[track_caller]
fn assert_in_order(page: &str, parts: &[&str]) {
    let mut rest = page.split_once("<body>").unwrap().1;
    for part in parts {
        rest = rest.split_once(part).unwrap_or_else(|| panic!("no {part:?} in:\n{rest}")).1;
    }
}

#[test]
fn a_branchs_page_shows_each_test_how_it_failed_what_it_noticed_and_what_it_missed() {
    let project = changed_tests::shop();
    project.write("src/lib.rs", CAPPED);
    project.write("tests/quarter.rs", QUARTER);
    project.write("tests/bill.rs", "#[test]\nfn taxes() {\n    assert_eq!(shop::tax(0), 0);\n}\n");
    let verdict = json_of(&mut with_rust(&project, &["verify", "--html", "page.html"]));
    assert_in_order(&project.read("page.html"), &STORY);
    assert!(!verdict.to_string().contains("left: 8"), "the JSON has no details: {verdict:#}");

    project.git(&["checkout", "."]);
    project.git(&["clean", "--force", "tests"]);
    project.write("src/lib.rs", &[OLD, NEW].concat());
    project.write("tests/runs.rs", HOLLOW);
    let verdict = json_of(&mut with_rust(&project, &["verify", "--html", "page.html"]));
    assert_eq!(verdict["files_checked"], serde_json::json!(["src/lib.rs", "tests/runs.rs"]));
    let story = ["needs repair", "tests-hollow", "hollow", "did not compile or load:", "E0425"];
    assert_in_order(&project.read("page.html"), &story);
}

#[test]
fn a_tickets_page_shows_the_same_after_a_second_check_and_puts_the_cost_last() {
    let project = changed_tests::shop();
    project.commit(&[("tests/bill.rs", "")]);
    project.write(".tickets/SHOP-2.md", "# Tax\n\nDone when:\n- The tax on 40 is 10\n");
    let step = |arguments: &[&str]| json_of(&mut with_rust(&project, arguments));
    run(&project, &["do", "SHOP-2"]);
    project.write("../sandbox-SHOP-2/src/lib.rs", CAPPED);
    project.write("../sandbox-SHOP-2/tests/quarter.rs", QUARTER);
    step(&["check", "SHOP-2"]);
    step(&["check", "SHOP-2"]);
    let page = run(&project, &["report", "--out=-"]);
    assert_in_order(&page, &[&["AC1"], &STORY[1..], &["Timeline", "Context sent"]].concat());

    project.write("../sandbox-SHOP-2/src/lib.rs", OLD);
    assert_in_order(&run(&project, &["report", "--out=-"]), &["is stale", "let free"]);
}

fn page_after(project: &Project, files: &[(&str, &str)]) -> String {
    files.iter().for_each(|(name, content)| project.write(name, content));
    verify(project, &["--html", "../page.html"]);
    project.read("../page.html")
}

#[test]
fn outside_text_stays_text_and_no_secret_is_shown() {
    let token = format!("ghp_{}", "a1B2".repeat(9));
    let key = format!(
        "-----BEGIN PRIVATE KEY-----\n{}\nshortTail==\n-----END PRIVATE KEY-----\n",
        "Ab1+".repeat(16)
    );
    let source = format!("# </p><script>alert(1)</script> \u{202E}\ntoken={token}\n{key}last=1\n");
    let checks =
        r#"{"checks": ["DATABASE_URL=postgres://shop:hunter22@localhost/shop make test"]}"#;
    let project = super::shop(&[]);
    project.git(&["switch", "main"]);
    project.commit(&[(".mcp-agent.json", checks), ("old.env", "A=1\nB=2\nC=3\nPIN=4711\n")]);
    project.git(&["mv", "old.env", "moved.txt"]);
    project.write("moved.txt", "A=1\nB=2\nC=3\nPIN=4711\nD=4\n");
    let page = page_after(
        &project,
        &[("src/<img src=x>.sh", &source), ("src/.env", "PIN=4711\n"), ("src/logo.bin", "\0\0")],
    );
    let shown =
        ["&lt;script&gt;", r"\u{202e}", "&lt;img", "last=1", "may hold credentials", "not text"];
    assert_has(&page, &shown);
    for hidden in ["<script", "<img", "\u{202E}", &token, "Ab1+", "shortTail", "hunter22", "4711"] {
        assert!(!page.contains(hidden), "{hidden:?} is in:\n{page}");
    }
}

#[test]
fn the_diff_has_three_lines_around_each_change_and_leaves_out_a_file_past_the_limit() {
    let old = String::from_iter((1..=30).map(|it| format!("line {it}\r\n")));
    let project = super::shop(&[("notes.txt", &old)]);
    let new = old.replace("line 5\r\n", "five\r\n").replace("line 25\r\n", "");
    let page = page_after(&project, &[("notes.txt", &new), ("rows.txt", &"x\n".repeat(20_001))]);
    let blocks = page.lines().filter_map(|it| it.strip_prefix("<div class=\"lines "));
    let plain = |block: &str| {
        let lines = block.split("<p data-n=\"").skip(1).filter_map(|it| it.split('<').next());
        let kind = block.split('"').next().unwrap();
        format!(
            "{kind}{}",
            String::from_iter(lines.map(|it| format!(", {}", it.replace("\">", ": "))))
        )
    };
    insta::assert_snapshot!(Vec::from_iter(blocks.map(plain)).join("\n"), @r"
    same, 2: line 2, 3: line 3, 4: line 4
    removed, 5: line 5
    added, 5: five
    same, 6: line 6, 7: line 7, 8: line 8
    gap
    same, 22: line 22, 23: line 23, 24: line 24
    removed, 25: line 25
    same, 25: line 26, 26: line 27, 27: line 28
    ");
    assert_has(&page, &["+20001 −0. It is too long for this page."]);
}
