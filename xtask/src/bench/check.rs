use std::path::Path;

use anyhow::Result;

use super::{Target, compare, whole_process};
use crate::repositories::Repository;
use crate::workspace;

const FILES: usize = 20;

/// Every round checks content that no earlier one has seen.
pub(super) fn measure(pitcrew: &Path) -> Result<bool> {
    let project = Repository::Tokio.checkout()?;
    project.commit(&[(".mcp-agent.json", r#"{"checks": []}"#)]);
    workspace::read(project.command(pitcrew).args([
        "matrix",
        "next",
        "Document tokio/src/sync/mutex.rs",
    ]))?;
    let files = project.git(&["ls-files", "tokio/src/sync/*.rs"]);
    let target = Target { times_faster: None, peak_mib: 100.0 };
    compare(
        "A check of 20 changed files on tokio, with no commands, beside `git status`",
        target,
        || {
            for file in files.lines().take(FILES) {
                project.write(file, &(project.read(file) + "// One more line.\n"));
            }
            Ok([
                whole_process(
                    project.command(pitcrew).arg("check"),
                    "",
                    "Passed: batch 1, 20 files",
                )?,
                whole_process(project.command("git").arg("status"), "", "modified")?,
            ])
        },
    )
}
