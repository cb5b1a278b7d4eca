//! Works out whether confinement, and not the code, is the likely cause of a failed run.

mod network;
mod paths;
mod variables;

use std::fmt;
use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::path::Path;

use crate::confine::Profile;
use crate::{Confinement, Job};

/// How much of each end of a log is searched.
const SEARCHED_BYTES: u64 = 2 << 20;
/// How test runners start or end the line of a test that did not fail. Such lines are passed over,
/// since a test's name may hold any word.
const PASS_STARTS: &[&str] = &["ok ", "✓", "✔", "√", "PASS", "--- PASS", "=== ", "# Subtest"];
const PASS_MARKS: &[&str] = &[" PASSED", " SKIPPED", "... ok", "... skipped", "... ignored"];

/// What confinement kept from a run that then failed. It displays as a sentence.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct LikelyCause {
    cause: String,
    remedy: String,
}

impl LikelyCause {
    /// The sentence that names the setting to change, or another way forward.
    pub fn remedy(&self) -> &str {
        &self.remedy
    }

    /// The likely cause of the failure of `job`. A sign in its output counts for more than one in
    /// the project's files. `refusals` are the servers that the proxy refused, one to a line.
    pub(super) fn find(job: &Job<'_>, profile: &Profile, refusals: &str) -> Option<Self> {
        let output = both_ends(job.log).ok()?;
        let lines: Vec<&str> = output.lines().filter(|line| !is_pass(line)).collect();
        let withheld = variables::withheld_from(profile);
        let refused_path = || match profile.level {
            Confinement::Unconfined => None,
            _ => paths::refused(job, profile, &lines),
        };
        network::refused_host(job, refusals)
            .or_else(|| network::in_output(job, profile, &lines))
            .or_else(|| variables::named_in_output(job, &withheld, &lines))
            .or_else(refused_path)
            .or_else(|| variables::read_by_project(job, &withheld, &lines))
    }

    /// A cause that `setting` would remove. `name` is the path or variable that the setting would
    /// list.
    fn with_setting(job: &Job<'_>, cause: String, name: &str, setting: &str) -> Self {
        let is_asked_for =
            job.access.awaiting_trust.iter().any(|it| Path::new(name).starts_with(it));
        let remedy = if is_asked_for {
            ".mcp-agent.json asks for it already. Have the user run `pitcrew trust`.".to_owned()
        } else {
            format!("Have the user set {setting} in .mcp-agent.json, and run `pitcrew trust`.")
        };
        Self { cause, remedy }
    }
}

impl fmt::Display for LikelyCause {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.cause)
    }
}

fn is_pass(line: &str) -> bool {
    PASS_STARTS.iter().any(|start| line.trim_start().starts_with(start))
        || PASS_MARKS.iter().any(|mark| line.contains(mark))
}

fn both_ends(log: &Path) -> io::Result<String> {
    let mut file = File::open(log)?;
    let mut bytes = Vec::new();
    file.by_ref().take(SEARCHED_BYTES).read_to_end(&mut bytes)?;
    let last_part = file.metadata()?.len().saturating_sub(SEARCHED_BYTES);
    file.seek(SeekFrom::Start(last_part.max(SEARCHED_BYTES)))?;
    file.read_to_end(&mut bytes)?;
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}
