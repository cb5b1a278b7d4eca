//! Ticket files and pasted text in, tickets out.

use std::fs;

use pitcrew_agent_core::Ticket;
use pitcrew_downstream::{LocalTickets, Tracker, pasted};
use pitcrew_storage::Root;
use serde_json::json;

async fn read(name: &str, content: &str) -> Result<Ticket, String> {
    let folder = tempfile::tempdir().unwrap();
    fs::create_dir(folder.path().join(".tickets")).unwrap();
    fs::write(folder.path().join(".tickets").join(name), content).unwrap();
    let tickets = LocalTickets::new(Root::open(folder.path()).unwrap());
    tickets.ticket(&"SHOP-12".parse().unwrap()).await.map_err(|error| error.to_string())
}

#[tokio::test]
async fn front_matter_as_people_save_it() {
    let text = "\u{FEFF}---\r\nTitle: Export\r\ntype: Bug\r\nlabels: api, tech-debt\r\n---\r\nBody";
    let ticket = read("shop-12.MD", text).await.unwrap();
    assert_eq!((ticket.title.as_str(), ticket.kind.as_deref()), ("Export", Some("Bug")));
    assert_eq!(ticket.labels, ["api", "tech-debt"]);
    assert_eq!(ticket.body.to_string(), "Body\n");
}

#[tokio::test]
async fn the_first_heading_is_the_title() {
    for text in ["# [SHOP-12] Export\n\nBody", "## Export\n\nBody", "Draft.\n\n# Export\n"] {
        assert_eq!(read("SHOP-12.md", text).await.unwrap().title, "Export", "{text}");
    }
}

#[tokio::test]
async fn criteria_in_a_custom_field_are_found_by_its_name() {
    let issue = json!({
        "fields": {"summary": "Export", "description": null, "customfield_1": "* It saves"},
        "names": {"customfield_1": "Acceptance Criteria"},
    });
    let ticket = read("SHOP-12.json", &issue.to_string()).await.unwrap();
    assert_eq!(ticket.body.to_string(), "# Acceptance criteria\n\n- It saves\n");
}

#[tokio::test]
async fn the_headers_of_a_checklist_field_are_left_out() {
    let items = json!([{"name": "Storage", "isHeader": true}, {"name": "It saves"}]);
    let issue = json!({"fields": {"Acceptance Criteria": items}});
    let ticket = read("SHOP-12.json", &issue.to_string()).await.unwrap();
    assert_eq!(ticket.body.to_string(), "# Acceptance criteria\n\n- It saves\n");
}

#[tokio::test]
async fn errors_name_the_file_and_the_fix() {
    for (name, content, wanted) in [
        ("SHOP-21.md", "", "Did you mean SHOP-21?"),
        ("SHOP-12.md", "---\ntitle: a: b\n---\n", "SHOP-12.md: its front matter is broken"),
        ("SHOP-12.md", "---\ntitle: a\n", "never ends"),
        ("SHOP-12-export.md", "\n", "it is empty"),
        ("SHOP-12.json", "{}", "missing field `fields`"),
    ] {
        let error = read(name, content).await.unwrap_err();
        assert!(error.contains(wanted), "{error}");
    }
}

#[test]
fn the_same_paste_gets_the_same_key() {
    let key = |text| pasted(None, text).unwrap().key;
    assert_eq!(key("Export\n\nAs CSV."), key("Export\r\n\r\nAs CSV.\r\n"));
    assert_ne!(key("UTF-8 BOM breaks it"), key("UTF-8 Names break it"));
    assert_ne!(key("Export\n\nAs CSV."), key("Export\n\nAs PDF."));
    assert_eq!(key(r#"{"key": "SHOP-3", "fields": {}}"#).as_str(), "SHOP-3");
}
