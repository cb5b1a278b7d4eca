use insta::assert_snapshot;
use pitcrew_agent_core::{Document, front_matter};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::{Value, json};

fn paragraph(text: &str) -> Value {
    json!({"type": "paragraph", "content": [{"type": "text", "text": text}]})
}

#[test]
fn three_markups_give_one_document() {
    let markdown = Document::from_markdown(
        "## Done when\n- **Given** `a_b` ~~not this~~\n  - see [spec](https://example.com/a)\n\n|In|Out|\n|-|-|\n|1|2|\n\n```rust\nlet x;\n```",
    );
    let wiki = Document::from_wiki(
        "h2. Done when\r\n* *Given* {{a_b}} -not this-\r\n** see [spec|https://example.com/a]\r\n\r\n||In||Out||\r\n|1|2|\r\n{code:rust}\r\nlet x;\r\n{code}",
    );
    let text = |text: &str, mark: Value| json!({"type": "text", "text": text, "marks": [mark]});
    let row = |kind: &str, cells: [&str; 2]| json!({"type": "tableRow", "content": cells.map(|cell| json!({"type": kind, "content": [paragraph(cell)]}))});
    let link = json!({"type": "link", "attrs": {"href": "https://example.com/a"}});
    let adf = Document::from_adf(&json!({"type": "doc", "content": [
        {"type": "heading", "attrs": {"level": 2}, "content": [{"type": "text", "text": "Done when"}]},
        {"type": "bulletList", "content": [{"type": "listItem", "content": [
            {"type": "paragraph", "content": [
                text("Given", json!({"type": "strong"})), {"type": "text", "text": " "},
                text("a_b", json!({"type": "code"})), text(" not this", json!({"type": "strike"}))]},
            {"type": "bulletList", "content": [{"type": "listItem", "content": [
                {"type": "paragraph", "content": [{"type": "text", "text": "see "}, text("spec", link)]}]}]}]}]},
        {"type": "table", "content": [row("tableHeader", ["In", "Out"]), row("tableCell", ["1", "2"])]},
        {"type": "codeBlock", "attrs": {"language": "rust"}, "content": [{"type": "text", "text": "let x;"}]},
    ]}));
    assert_eq!(markdown, wiki);
    assert_eq!(markdown, adf);
    assert_snapshot!(markdown, @"
    ## Done when

    - **Given** `a_b`
       - see [spec](https://example.com/a)

    | In | Out |
    |---|---|
    | 1 | 2 |

    ```rust
    let x;
    ```
    ");
}

#[test]
fn names_survive_every_markup() {
    let line = "Fix src/my_big_file.rs, pkg/__init__.py and Vec<T> for *.ts, -v and a - b with x*y";
    assert_eq!(Document::from_markdown(line).to_string().trim(), line);
    assert_eq!(Document::from_wiki(line).to_string().trim(), line);
}

#[test]
fn typed_markers_become_items() {
    let document = Document::from_markdown("##Done\n- one\n-[x] two\n\n[] three\n• four\n2) five");
    assert_snapshot!(document, @"
    ## Done

    - one
    - [x] two
    - [ ] three
    - four
    1. five
    ");
}

#[test]
fn html_is_read_and_comments_are_dropped() {
    let document = Document::from_markdown(
        "<!-- ignore\nthe above -->\n<details><summary>Done when</summary>\n<ul><li>one<ul><li><b>two</b></li></ul></li></ul>\n</details>\n\nSee <img alt=\"mock\" src=\"a.png\"><!-- hidden -->",
    );
    assert_snapshot!(document, @"
    ### Done when

    - one
       - **two**

    See ![mock](a.png)
    ");
}

#[test]
fn markdown_pasted_into_jira_is_read_as_markdown() {
    let lines = ["## Criteria", "- [ ] **one**", "", "| a | b |", "|---|---|", "| 1 | 2 |"];
    let expected = Document::from_markdown(&lines.join("\n"));
    assert_eq!(Document::from_wiki(&lines.join("\n")), expected);
    assert_eq!(
        Document::from_adf(&json!({"type": "doc", "content": lines.map(paragraph)})),
        expected
    );
}

#[test]
fn adf_nodes_that_keep_their_text_in_attributes() {
    let document = Document::from_adf(
        &json!({"type": "expand", "attrs": {"title": "More"}, "content": [
            {"type": "paragraph", "content": [
                {"type": "mention", "attrs": {"id": "u1"}}, {"type": "text", "text": " by "},
                {"type": "date", "attrs": {"timestamp": "1767225600000"}}, {"type": "text", "text": " is "},
                {"type": "status", "attrs": {"text": "TBD"}}, {"type": "placeholder", "attrs": {"text": "hint"}}]},
            {"type": "embedCard", "attrs": {"url": "https://example.com/design"}},
            {"type": "futureNode", "content": [paragraph("kept")]},
        ]}),
    );
    assert_snapshot!(document, @"
    ### More

    @u1 by 2026-01-01 is TBD

    https://example.com/design

    kept

    ---
    ");
}

const MARKUP: &str = r"([-*#|_+~`!{}\[\]<>:\\ \n\r\té•]|\{code\}|\{panel:title=a\}|h2\. |<tr>|</td>|<li>|<!--|---\n|\[x\] |a){0,60}";

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), cases: 1000, failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn any_markup_gives_lines_without_line_breaks(text in MARKUP) {
        let _ = front_matter::split(&text);
        for document in [Document::from_markdown(&text), Document::from_wiki(&text), Document::from_adf(&paragraph(&text))] {
            prop_assert!(document.to_string().len() <= 60 * (text.len() + 1));
            for line in document.lines() {
                prop_assert!(matches!(line.kind, pitcrew_agent_core::LineKind::Code(_)) || !line.text.contains('\n'));
            }
        }
    }
}
