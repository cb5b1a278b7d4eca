//! One run of a CI system: what it is to judge, and how it is told the verdict.

use std::io::Write;
use std::path::PathBuf;

use crate::closing;
use crate::error::Error;
use crate::report::Report;
use crate::systems::System;

/// What a CI system says about the job that is running.
#[derive(Clone, Debug)]
pub struct CiJob {
    /// The system's name, for people.
    pub system: &'static str,
    /// The commit that the change is to be merged into, or that a push started from.
    pub base_commit: Option<String>,
    /// The branch that the change is to be merged into.
    pub base_branch: Option<String>,
    /// The commit to judge. It is a pull request's own head, and never its test merge. In a merge
    /// queue it is the queue's commit.
    pub head_commit: Option<String>,
    /// The commit that the system checks out, unless the job asks for another.
    pub checked_out: Option<String>,
    /// The branch of the change.
    pub branch: Option<String>,
    /// The number of the pull request.
    pub pull: Option<u64>,
    /// The pull request's title.
    pub title: String,
    /// The pull request's description.
    pub description: String,
    /// The pull request's labels when the job was started.
    pub labels: Vec<String>,
    /// Whether only people who may push can set a label here.
    pub labels_need_write_access: bool,
    /// The repository's path on the forge, such as `acme/shop`.
    pub(crate) repository: Option<String>,
    /// The file whose Markdown the system shows on the job's page.
    pub(crate) summary_file: Option<PathBuf>,
    definition: &'static System,
}

impl CiJob {
    /// A job of `definition` about which nothing is known yet.
    pub(crate) fn new(definition: &'static System) -> Self {
        Self {
            system: definition.name,
            base_commit: None,
            base_branch: None,
            head_commit: None,
            checked_out: None,
            branch: None,
            pull: None,
            title: String::new(),
            description: String::new(),
            labels: Vec::new(),
            labels_need_write_access: false,
            repository: None,
            summary_file: None,
            definition,
        }
    }

    /// The issues of this repository that the description says it closes, in its order.
    pub fn closed_issues(&self) -> Vec<u64> {
        closing::issues(&self.description, &self.definition.closing, self.repository.as_deref())
    }

    /// A sentence that says how a job of this system gets a clone with its whole history.
    pub fn full_history_advice(&self) -> &'static str {
        self.definition.full_history_advice
    }

    /// Shows the verdict in the ways that need no token. `log` is the job's output.
    pub fn announce(&self, report: &Report, log: &mut dyn Write) -> Result<(), Error> {
        self.definition.announce.map_or(Ok(()), |announce| announce(self, report, log))
    }

    /// `text` in a form that this system's log shows and does not obey. Lines and tabs are kept, and
    /// other control characters are dropped. JSON stays valid.
    pub fn as_text(&self, text: &str) -> String {
        let lines = text.replace("\r\n", "\n").replace('\r', "\n");
        let is_kept = |c: &char| matches!(c, '\n' | '\t') || !c.is_control();
        (self.definition.break_commands)(&lines.chars().filter(is_kept).collect::<String>())
    }
}
