//! Writes a run's log, and keeps the part of the output that a model should read.
//!
//! A run may print gigabytes. A model gets only the first failures and the last lines.

use std::borrow::Cow;
use std::collections::VecDeque;
use std::io::{self, BufRead, BufReader, BufWriter, Read, Write};
use std::sync::LazyLock;

use anstream::adapter::strip_str;
use pitcrew_agent_core::{secret, text};
use regex::Regex;
use serde::Serialize;

const ESCAPE: char = '\x1b';
const MAX_LOG_BYTES: usize = 64 << 20;
const MAX_READ_BYTES: u64 = 64 << 10;
const MAX_LINE_CHARS: usize = 400;
/// Output up to this is shown whole.
const WHOLE_BYTES: usize = 5500;
const FAILURE_BYTES: usize = 3500;
/// A failure's explanation follows its first line.
const LINES_AFTER_FAILURE: usize = 6;

/// The part of a run's output that is worth reading.
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct Transcript {
    /// The first lines that look like failures, with their numbers in the log. This is empty if
    /// `tail` is the whole output.
    pub failures: String,
    /// The last lines.
    pub tail: String,
    /// How many lines there were.
    pub lines: usize,
    /// Whether `tail` is only a part of the output.
    pub cut: bool,
}

impl Transcript {
    pub(super) fn record(output: impl Read, log: impl Write) -> io::Result<Self> {
        let mut output = BufReader::new(output);
        let mut log = BufWriter::new(log);
        let mut transcript = Self::default();
        let mut tail = Tail::default();
        let mut bytes = Vec::new();
        let mut logged = 0;
        let mut quoting = 0;
        // Go prints a test's messages before it says that the test failed, so they are held until
        // then.
        let mut remarks = Tail::default();
        while output.by_ref().take(MAX_READ_BYTES).read_until(b'\n', &mut bytes)? > 0 {
            let line = String::from_utf8_lossy(&bytes);
            let line = secret::redact_certain(&without_escapes(&line)).into_owned();
            bytes.clear();
            if logged < MAX_LOG_BYTES {
                logged += line.len();
                log.write_all(line.as_bytes())?;
                if output.buffer().is_empty() {
                    log.flush()?;
                }
            }
            transcript.lines += 1;
            // A progress bar redraws itself after a carriage return.
            let line = line.trim_end().rsplit('\r').next().unwrap_or_default();
            quoting =
                if is_failure(line) { 1 + LINES_AFTER_FAILURE } else { quoting.saturating_sub(1) };
            let quoted = || format!("{}: {}\n", transcript.lines, text::clip(line, MAX_LINE_CHARS));
            if quoting == 0 && line.starts_with(' ') && line.contains("_test.go:") {
                remarks.push(quoted());
                remarks.keep(FAILURE_BYTES / 3);
            }
            let is_verdict = line.starts_with("--- ");
            let remarked =
                if is_verdict { std::mem::take(&mut remarks).lines } else { VecDeque::new() };
            if quoting > 0 {
                for quote in remarked.into_iter().chain([quoted()]) {
                    if transcript.failures.len() < FAILURE_BYTES - MAX_LINE_CHARS {
                        transcript.failures += &quote;
                    }
                }
            }
            transcript.cut |= line.len() > WHOLE_BYTES;
            tail.push(
                text::clip(
                    line,
                    if line.len() > WHOLE_BYTES { MAX_LINE_CHARS } else { WHOLE_BYTES },
                )
                .into_owned(),
            );
            transcript.cut |= tail.keep(WHOLE_BYTES);
        }
        if logged >= MAX_LOG_BYTES {
            writeln!(log, "\n[The log stops at {} MiB.]", MAX_LOG_BYTES >> 20)?;
        }
        log.flush()?;
        if !transcript.cut {
            transcript.failures.clear();
        }
        tail.keep(WHOLE_BYTES.saturating_sub(transcript.failures.len()));
        Ok(Self { tail: Vec::from(tail.lines).join("\n"), ..transcript })
    }
}

#[derive(Default)]
struct Tail {
    lines: VecDeque<String>,
    bytes: usize,
}

impl Tail {
    fn push(&mut self, line: String) {
        self.bytes += line.len() + 1;
        self.lines.push_back(line);
    }

    /// Drops the oldest lines until at most `bytes` are left, and says whether it dropped any.
    fn keep(&mut self, bytes: usize) -> bool {
        let is_over = self.bytes > bytes;
        while self.bytes > bytes {
            self.bytes -= self.lines.pop_front().map_or(self.bytes, |line| line.len() + 1);
        }
        is_over
    }
}

/// `line` without colour codes and other escape sequences.
fn without_escapes(line: &str) -> Cow<'_, str> {
    if !line.contains(ESCAPE) {
        return line.into();
    }
    // `strip_str` also drops control characters, such as the NULs of `git ls-files -z`, and an
    // unfinished sequence would swallow the line break. So it sees only the text between them.
    let is_kept = |c: char| c.is_ascii_control() && c != ESCAPE;
    let mut plain = String::with_capacity(line.len());
    for piece in line.split_inclusive(is_kept) {
        let (text, control) = piece.split_at(piece.trim_end_matches(is_kept).len());
        plain.extend(strip_str(text));
        plain += control;
    }
    plain.into()
}

fn is_failure(line: &str) -> bool {
    static FAILURE: LazyLock<Regex> = LazyLock::new(|| {
        let pattern = r"(?x) (?-u:\b)(?:FAIL|FAILED|FAILURE|ERROR)(?-u:\b) | panicked\ at | ^panic: | ^Traceback | ^E\ {3}
            | (?:^|:\ |\ -\ )(?:fatal\ )?error(?:\[E[0-9]+\]|\ TS[0-9]+)?: | ^\ *not\ ok\  | ^\ *[✖✕×●]\  | ^\ *[A-Za-z]*(?:Error|Exception):
            | ^----\ .*\ stdout\ ----$ | ^\ +[0-9]+:[0-9]+\ +error\ ";
        Regex::new(pattern).expect("it is tested")
    });
    FAILURE.is_match(line)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn colours_go_and_other_control_characters_stay() {
        for (printed, logged) in [
            ("\x1b[1;31mé\x1b[0m\x1b[?25l\r\n", "é\r\n"),
            ("\x1b[32ma\0b\x08\tc\x1b[m\n", "a\0b\x08\tc\n"),
            ("a\x1b]0;unfinished\nb\n", "a\nb\n"),
        ] {
            let mut log = Vec::new();
            Transcript::record(printed.as_bytes(), &mut log).expect("it is in memory");
            assert_eq!(String::from_utf8_lossy(&log), logged);
        }
    }

    #[test]
    fn a_go_failure_is_quoted_with_what_its_test_said() {
        let passing =
            "=== RUN   TestA\n    a_test.go:3: fine\n--- PASS: TestA (0.00s)\n".repeat(100);
        let log = format!(
            "{passing}=== RUN   TestB/two\n    b_test.go:7: got 9\n--- FAIL: TestB (0.00s)\n{passing}"
        );
        let failures =
            Transcript::record(log.as_bytes(), io::sink()).expect("it is in memory").failures;
        assert!(failures.starts_with("302:     b_test.go:7: got 9\n303: --- FAIL"), "{failures}");
    }
}
