//! The evidence page in a real browser: that of a ticket, and that of a branch with a long diff.

use std::path::Path;

use anyhow::Result;
use pitcrew_testkit::Project;

use super::services::chromium;
use super::transports::NODE;
use crate::{peers, workspace};

pub(crate) const PUPPETEER: &str = "puppeteer-core@24.34.0";
const TICKET: &str = "# `<img src=x onerror=alert(1)>`\n\nDone when:\n- `</li><script>alert(1)</script>` is rejected\n";
const MANIFEST: &str = "[package]\nname = \"shop\"\nedition = \"2021\"\n\n[lib]\ndoctest = false\n";
const OLD: &str = "pub fn is_valid(_name: &str) -> bool {\n    true\n}\n";
const NEW: &str = r#"pub fn is_valid(name: &str) -> bool {
    name.len() < 200 && !name.contains('<')
}

// SHOP-1 AC1
#[test]
fn markup_is_rejected() {
    assert!(!is_valid("</li><script>alert(1)</script>"), "</pre><iframe src=x>");
    assert!(is_valid("one_very_long_word_that_has_no_place_at_which_a_narrow_page_could_break_it"));
}
"#;

pub(super) fn run(pitcrew: &Path) -> Result<()> {
    let project = with_long_diff(pitcrew)?;
    workspace::read(peers::command(&project, pitcrew).args(["report", "--out=../ticket.html"]))?;
    let mut verify = peers::command(&project, pitcrew);
    verify.current_dir(project.beside("sandbox-SHOP-1"));
    workspace::read(verify.args(["verify", "--html=../branch.html"]))?;

    for page in ["ticket.html", "branch.html"] {
        let mut browser = project.command(peers::conda(&[NODE])?.join("node"));
        browser.env("NODE_PATH", peers::node(&[PUPPETEER])?.join(".."));
        browser.arg(workspace::root().join("xtask/scripts/page.cjs"));
        workspace::run(browser.arg(chromium()?).arg(project.beside(page)))?;
    }
    Ok(())
}

/// A project whose ticket has passed its check with markup in every text, and 5,000 changed lines.
pub(crate) fn with_long_diff(pitcrew: &Path) -> Result<Project> {
    let rows = |word: &str| {
        let row = |at: usize| {
            format!(
                "    (\"<b>row {at}</b>\", \"{}\"),\n",
                if at % 20 < 10 { word } else { "same" }
            )
        };
        format!(
            "pub const ROWS: &[(&str, &str)] = &[\n{}];\n",
            String::from_iter((0..5000).map(row))
        )
    };
    let project = Project::new(&[
        (".gitignore", "/target\nCargo.lock\n"),
        (".tickets/SHOP-1.md", TICKET),
        ("Cargo.toml", MANIFEST),
        ("src/lib.rs", OLD),
        ("src/rows.rs", &rows("old")),
    ]);
    workspace::read(peers::command(&project, pitcrew).args(["do", "SHOP-1"]))?;
    project.write("../sandbox-SHOP-1/src/lib.rs", NEW);
    project.write("../sandbox-SHOP-1/src/rows.rs", &rows("new"));
    workspace::read(peers::command(&project, pitcrew).args(["check", "SHOP-1"]))?;
    Ok(project)
}
