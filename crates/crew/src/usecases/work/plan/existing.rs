//! The plan that is in a sandbox, with the coder's notes at its end.

use std::path::Path;

use pitcrew_storage::Root;

use crate::error::Error;

const NOTES: &str = "## Notes\n";
const MAX_BYTES: u64 = 16 << 20;

#[derive(Default)]
pub(super) struct ExistingPlan {
    pub(super) text: String,
}

impl ExistingPlan {
    pub(super) fn read(sandbox: &Root, plan: &Path) -> Result<Self, Error> {
        if !plan.symlink_metadata().is_ok_and(|plan| plan.is_file()) {
            return Ok(Self::default());
        }
        Ok(Self { text: sandbox.read_text(plan, MAX_BYTES)? })
    }

    pub(super) fn with_notes(&self, plan: &str) -> String {
        let notes =
            self.lines().skip_while(|(line, is_ours)| !is_ours || !is_notes_heading(line)).skip(1);
        format!("{}\n\n{NOTES}{}", plan.trim_end(), notes.map(|(line, _)| line).collect::<String>())
    }

    /// Whether it is absent, or still ends with the empty heading for notes.
    pub(super) fn is_as_written(&self) -> bool {
        self.text.is_empty() || self.text.trim_end().ends_with(NOTES.trim_end())
    }

    /// The text with a tick for exactly those criteria that are met.
    pub(super) fn ticked(&self, is_met: impl Fn(&str) -> bool) -> String {
        let mut is_in_notes = false;
        let tick = |(line, is_ours): (&str, bool)| {
            is_in_notes |= is_ours && is_notes_heading(line);
            let item =
                ["- [ ] ", "- [x] ", "- [X] "].iter().find_map(|mark| line.strip_prefix(mark));
            match item.and_then(|item| item.split_once(": ")) {
                Some((id, text)) if is_ours && !is_in_notes => {
                    format!("- [{}] {id}: {text}", if is_met(id) { 'x' } else { ' ' })
                }
                _ => line.to_owned(),
            }
        };
        self.lines().map(tick).collect()
    }

    /// Each line, and whether it is outside the fences, which hold the ticket's or the project's text.
    fn lines(&self) -> impl Iterator<Item = (&str, bool)> {
        self.text.split_inclusive('\n').scan(None, |fence: &mut Option<&str>, line| {
            let is_outside = fence.is_none();
            *fence = match *fence {
                Some(open) => (!line.starts_with(open)).then_some(open),
                None => line
                    .starts_with("```")
                    .then(|| &line[..line.len() - line.trim_start_matches('`').len()]),
            };
            Some((line, is_outside))
        })
    }
}

fn is_notes_heading(line: &str) -> bool {
    line.starts_with('#')
        && !line.starts_with("###")
        && line.trim_start_matches(['#', ' ']).to_lowercase().starts_with("notes")
}
