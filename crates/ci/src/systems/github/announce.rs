//! Shows a verdict as a step's summary and as annotations, and keeps other text from doing so.

use std::fs::OpenOptions;
use std::io::{self, Write};
use std::path::Path;
use std::sync::LazyLock;

use regex::Regex;

use crate::error::Error;
use crate::job::CiJob;
use crate::report::{Entry, Level, Report, plain};

/// GitHub drops the whole summary of a step if it is larger.
const MAX_SUMMARY_BYTES: usize = 1 << 20;
/// GitHub shows this many annotations of each kind for a step.
const MAX_ANNOTATIONS: usize = 10;
const CUT_NOTICE: &str =
    "This summary is cut at GitHub's limit of 1 MiB. `--markdown FILE` writes all of it.\n\n";

const KINDS: [(&str, &[Level]); 3] = [
    ("error", &[Level::Blocking]),
    ("warning", &[Level::Doubt]),
    ("notice", &[Level::Waived, Level::Note]),
];

pub(super) fn announce(job: &CiJob, report: &Report, log: &mut dyn Write) -> Result<(), Error> {
    annotate(report, log).map_err(|cause| Error::Write { place: "the log".to_owned(), cause })?;
    let Some(file) = &job.summary_file else { return Ok(()) };
    append_summary(file, &report.markdown)
        .map_err(|cause| Error::Write { place: file.display().to_string(), cause })
}

/// The runner obeys a line that starts with `::`, and `##[` anywhere in a line.
///
/// It compares text by the rules of a language, which pass over invisible characters. So these
/// patterns pass over all that is not printable ASCII, and what breaks a command is visible.
pub(super) fn break_commands(text: &str) -> String {
    static PATTERNS: LazyLock<[Regex; 2]> = LazyLock::new(|| {
        [r"(?m)^([^!-~\n]*:)([^ -~\n]*:)", r"(#[^ -~\n]*#[^ -~\n]*)(\[)"]
            .map(|pattern| Regex::new(pattern).expect("the patterns are constants"))
    });
    PATTERNS.iter().fold(text.to_owned(), |text, it| it.replace_all(&text, "$1 $2").into_owned())
}

fn annotate(report: &Report, log: &mut dyn Write) -> io::Result<()> {
    for (kind, levels) in KINDS {
        let of_level = |level| report.entries.iter().filter(move |entry| entry.level == level);
        let entries: Vec<&Entry> = levels.iter().copied().flat_map(of_level).collect();
        let shown =
            if entries.len() > MAX_ANNOTATIONS { MAX_ANNOTATIONS - 1 } else { entries.len() };
        for entry in &entries[..shown] {
            writeln!(log, "::{kind} {}::{}", properties(entry), escape_message(&entry.text()))?;
        }
        if let more @ 1.. = entries.len() - shown {
            writeln!(log, "::{kind} title=pitcrew::{more} more are in the job's summary.")?;
        }
    }
    log.flush()
}

fn properties(entry: &Entry) -> String {
    let title = escape_property(&format!("pitcrew {}", plain(&entry.rule)));
    match entry.file().filter(|file| !file.contains(char::is_control)) {
        Some(file) => {
            format!("file={},line={},title={title}", escape_property(file), entry.line_or_first())
        }
        None => format!("title={title}"),
    }
}

/// `text` is on one line already.
fn escape_message(text: &str) -> String {
    break_commands(text).replace('%', "%25")
}

fn escape_property(text: &str) -> String {
    escape_message(text).replace(':', "%3A").replace(',', "%2C")
}

fn append_summary(path: &Path, markdown: &str) -> io::Result<()> {
    let mut file = OpenOptions::new().create(true).append(true).open(path)?;
    let used = usize::try_from(file.metadata()?.len()).unwrap_or(usize::MAX);
    let gap = if used == 0 { "" } else { "\n\n" };
    let room = MAX_SUMMARY_BYTES.saturating_sub(used).saturating_sub(gap.len() + 1);
    if markdown.len() <= room {
        return writeln!(file, "{gap}{}", markdown.trim_end());
    }
    let Some(room) = room.checked_sub(CUT_NOTICE.len()) else { return Ok(()) };
    // The notice goes first, because the cut may fall inside a block of code. Only whole lines are
    // kept, because half of a line may have lost the mark that kept its text from being markup.
    let start = &markdown[..markdown.floor_char_boundary(room)];
    writeln!(file, "{gap}{CUT_NOTICE}{}", start.rsplit_once('\n').map_or("", |(lines, _)| lines))
}
