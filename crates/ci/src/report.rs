//! A verdict, as plain data that every format can be made from.

use pitcrew_agent_core::text::{clip, one_line};

/// Names, messages and notes are cut at this length in every format but Markdown.
const MAX_TEXT_CHARS: usize = 1000;

/// The verdict on one change.
#[derive(Clone, Debug, Default)]
pub struct Report {
    /// Whether nothing blocks the change.
    pub is_passed: bool,
    /// The commit that was judged, or `None` if the change includes uncommitted work.
    pub commit: Option<String>,
    /// The git tree that was judged.
    pub tree: String,
    /// The commit that it was compared with.
    pub base_commit: String,
    /// The verdict for people. Outside text in it must already be escaped.
    pub markdown: String,
    /// What was found.
    pub entries: Vec<Entry>,
    /// What was run or proved.
    pub cases: Vec<Case>,
    /// The whole verdict, as `verify --json` prints it.
    pub details: serde_json::Value,
}

/// A finding, a doubt or a note.
#[derive(Clone, Debug, Default)]
pub struct Entry {
    /// What it means for the verdict.
    pub level: Level,
    /// The name by which it is waived.
    pub id: String,
    /// The id of its rule.
    pub rule: String,
    /// What was seen.
    pub message: String,
    /// What to do about it. It may be empty.
    pub remedy: String,
    /// Its file, from the root of the repository.
    pub path: Option<String>,
    /// Its line, from 1.
    pub line: Option<usize>,
}

/// What an [`Entry`] means for the verdict.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Level {
    /// It blocks the change.
    Blocking,
    /// A reviewer should look at it.
    Doubt,
    /// It is worth a mention.
    #[default]
    Note,
    /// It would block the change, but someone has waived it.
    Waived,
}

/// A command, a criterion or a test, with its result.
#[derive(Clone, Debug, Default)]
pub struct Case {
    /// Which of the three it is.
    pub group: CaseGroup,
    /// Its name, which need not be unique.
    pub name: String,
    /// Its file, from the root of the repository.
    pub path: Option<String>,
    /// Its line, from 1.
    pub line: Option<usize>,
    /// Its state in pitcrew's words, such as `proven` or `hollow`.
    pub state: String,
    /// Its state in the words of a test report.
    pub outcome: CaseOutcome,
    /// Why it has that state.
    pub note: Option<String>,
    /// How long it took.
    pub seconds: Option<f64>,
}

/// The kind of a [`Case`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum CaseGroup {
    /// One of the project's commands.
    Command,
    /// A criterion of the ticket.
    Criterion,
    /// A new or changed test.
    #[default]
    Test,
}

/// The result of a [`Case`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum CaseOutcome {
    /// It holds.
    Passed,
    /// It does not hold.
    Failed,
    /// It was not run, or shows nothing.
    #[default]
    Skipped,
}

impl Entry {
    /// The message and the remedy, on one line.
    pub(crate) fn text(&self) -> String {
        let prefix = if self.level == Level::Waived { "Waived: " } else { "" };
        let message = plain(&self.message);
        match plain(&self.remedy).as_str() {
            "" if message.is_empty() => format!("{prefix}{}", plain(&self.rule)),
            "" => format!("{prefix}{message}"),
            remedy if message.ends_with(['.', '?', '!', '…']) => {
                format!("{prefix}{message} {remedy}")
            }
            remedy => format!("{prefix}{message}. {remedy}"),
        }
    }

    /// Its path as CI systems want it, with no `./`. A path that leaves the repository is dropped.
    pub(crate) fn file(&self) -> Option<&str> {
        let path = self.path.as_deref()?.trim_start_matches("./");
        let is_outside = path.starts_with('/') || path.split('/').any(|part| part == "..");
        (!path.is_empty() && !is_outside).then_some(path)
    }

    /// Its line, or the first for an entry about a whole file.
    pub(crate) fn line_or_first(&self) -> usize {
        self.line.filter(|_| self.file().is_some()).unwrap_or(1).max(1)
    }
}

impl CaseGroup {
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Command => "command",
            Self::Criterion => "criterion",
            Self::Test => "test",
        }
    }
}

/// Outside text on one line, with no control characters, and of a length that every reader takes.
pub(crate) fn plain(text: &str) -> String {
    clip(&one_line(text), MAX_TEXT_CHARS).into_owned()
}
