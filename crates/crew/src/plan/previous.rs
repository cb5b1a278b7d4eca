//! What the coder added to the last plan: ticks, and notes at its end.

use std::path::Path;

use pitcrew_storage::Root;

use crate::Error;

const NOTES: &str = "## Notes\n";
const MAX_BYTES: u64 = 16 << 20;

#[derive(Default)]
pub(super) struct Previous {
    pub(super) text: String,
    ticked: Vec<String>,
    notes: String,
}

impl Previous {
    pub(super) fn read(sandbox: &Root, plan: &Path) -> Result<Self, Error> {
        if !plan.symlink_metadata().is_ok_and(|plan| plan.is_file()) {
            return Ok(Self::default());
        }
        let text = sandbox.read_text(plan, MAX_BYTES)?;
        let mut previous = Self::default();
        let mut lines = text.split_inclusive('\n');
        while let Some(line) = lines.next() {
            if line.starts_with("```") {
                // What is fenced is the ticket's or the project's, whatever it looks like.
                let fence = &line[..line.len() - line.trim_start_matches('`').len()];
                lines.find(|line| line.starts_with(fence));
            } else if line.starts_with('#')
                && line.trim_start_matches(['#', ' ']).to_lowercase().starts_with("notes")
                && !line.starts_with("###")
            {
                previous.notes = lines.by_ref().collect();
            } else if let Some(done) = ticked(line) {
                previous.ticked.push(done.to_owned());
            }
        }
        Ok(Self { text, ..previous })
    }

    /// A criterion that has been reworded since is not.
    pub(super) fn is_ticked(&self, line: &str) -> bool {
        self.ticked.iter().any(|ticked| ticked.starts_with(line))
    }

    pub(super) fn with_notes(&self, plan: &str) -> String {
        format!("{}\n\n{NOTES}{}", plan.trim_end(), self.notes)
    }
}

fn ticked(line: &str) -> Option<&str> {
    let item = line.trim_start_matches(['-', '*', '+', ' ']);
    item.strip_prefix("[x] ").or(item.strip_prefix("[X] "))
}
