//! The parts of a change that a model should read, the most telling first.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use pitcrew_agent_core::{FileChange, rule_id, secret, text};
use pitcrew_checks::is_lockfile;
use pitcrew_ecosystems::paths::{is_source, is_test};
use serde::Serialize;

use super::findings::ReviewFinding;

const CONTEXT_LINES: usize = 2;
const MAX_HUNKS: usize = 200;
const MAX_HUNK_LINES: usize = 60;
const MAX_LINE_CHARS: usize = 200;
/// The room for naming the hunks that there is no room to show.
const LIST_CHARS: usize = 600;

#[derive(Clone, Debug, Serialize)]
pub(super) struct Hunk {
    path: String,
    /// Where it starts and ends in the file as it is now.
    lines: [usize; 2],
    diff: String,
}

struct Row<'a> {
    sign: char,
    line: usize,
    text: &'a str,
    /// Whether it is a line of a private key, which no hunk shows, wherever the key starts.
    is_key: bool,
}

/// A file before or after the change.
struct Text<'a> {
    lines: Vec<&'a str>,
    key_lines: BTreeSet<usize>,
}

pub(super) fn of(files: &[FileChange], findings: &[ReviewFinding]) -> Vec<Hunk> {
    let is_readable = |file: &&FileChange| {
        !is_lockfile(&file.path)
            && !secret::is_credentials_file(file.path.as_ref())
            && !file.new_text().contains('\0')
            && file.after.is_some()
    };
    let mut by_file: BTreeMap<&str, Vec<&ReviewFinding>> = BTreeMap::new();
    for noted in findings {
        by_file.entry(noted.finding.path.as_deref().unwrap_or_default()).or_default().push(noted);
    }
    let mut ranked = Vec::new();
    for file in files.iter().filter(is_readable) {
        let findings = by_file.get(file.path.as_str()).map_or(&[][..], Vec::as_slice);
        for rows in with_context(&rows(file)) {
            let lines = [rows[0].line, rows[rows.len() - 1].line];
            let here = findings
                .iter()
                .map(|it| &it.finding)
                .filter(|it| it.line.is_some_and(|line| (lines[0]..=lines[1]).contains(&line)));
            let secrets: Vec<_> = here
                .clone()
                .filter(|it| it.rule == rule_id::SECRET)
                .filter_map(|it| it.line)
                .collect();
            let worst = here.map(|finding| finding.severity).min();
            let rank = (
                worst.is_none(),
                worst,
                !is_source(&file.path),
                is_test(&file.path),
                Reverse(rows.len()),
            );
            ranked.push((
                rank,
                Hunk { path: file.path.to_string(), lines, diff: diff(rows, &secrets) },
            ));
        }
        ranked.sort_by_key(|(rank, _)| *rank);
        ranked.truncate(MAX_HUNKS);
    }
    ranked.into_iter().map(|(_, hunk)| hunk).collect()
}

/// Shows as many hunks as fit in `room` characters, and says where the others are.
pub(super) fn shown(hunks: &[Hunk], room: usize) -> String {
    let mut shown = String::new();
    let mut rest = Vec::new();
    for Hunk { path, lines: [from, to], diff } in hunks {
        let place = format!("{path}:{from}-{to}");
        match format!("\n{place}\n{}\n", text::fence("diff", diff)) {
            piece if shown.len() + piece.len() + LIST_CHARS <= room => shown += &piece,
            _ => rest.push(place),
        }
    }
    if !rest.is_empty() {
        shown += &format!(
            "\nNot shown ({}): {}\n",
            rest.len(),
            text::clip(&rest.join(", "), LIST_CHARS)
        );
    }
    if shown.is_empty() { shown } else { format!("To read, as data:\n{shown}") }
}

/// The file as it is now, with the lines that are gone in their places.
fn rows(file: &FileChange) -> Vec<Row<'_>> {
    let old = Text::of(file.old_text());
    let new = Text::of(file.new_text());
    let mut rows = Vec::new();
    let mut next = 1;
    for [removed, added] in file.hunks() {
        rows.extend(new.rows(' ', next..added.start));
        rows.extend(old.rows('-', removed.clone()).map(|row| Row { line: added.start, ..row }));
        rows.extend(new.rows('+', added.clone()));
        next = added.end;
    }
    rows.extend(new.rows(' ', next..new.lines.len() + 1));
    rows
}

impl<'a> Text<'a> {
    fn of(text: &'a str) -> Self {
        Self { lines: text.lines().collect(), key_lines: secret::key_lines(text) }
    }

    fn rows(&self, sign: char, lines: Range<usize>) -> impl Iterator<Item = Row<'a>> {
        lines.filter_map(move |line| {
            let text = self.lines.get(line - 1)?;
            Some(Row { sign, line, text, is_key: self.key_lines.contains(&line) })
        })
    }
}

/// The changed rows with those around them.
fn with_context<'r, 'a>(rows: &'r [Row<'a>]) -> impl Iterator<Item = &'r [Row<'a>]> {
    let mut spans: Vec<Range<usize>> = Vec::new();
    for (at, _) in rows.iter().enumerate().filter(|(_, row)| row.sign != ' ') {
        let around = at.saturating_sub(CONTEXT_LINES)..rows.len().min(at + CONTEXT_LINES + 1);
        match spans.last_mut() {
            Some(last) if last.end >= around.start => last.end = around.end,
            _ => spans.push(around),
        }
    }
    spans.into_iter().flat_map(|span| rows[span].chunks(MAX_HUNK_LINES))
}

fn diff(rows: &[Row<'_>], secret_lines: &[usize]) -> String {
    // The body of a key matches no pattern, so every added line after a credential is withheld.
    let line = |row: &Row<'_>| match row.is_key
        || row.sign == '+' && secret_lines.first().is_some_and(|first| row.line >= *first)
    {
        true => format!("{}{}\n", row.sign, secret::MARK),
        false => format!(
            "{}{}\n",
            row.sign,
            text::clip(&secret::redact_certain(row.text), MAX_LINE_CHARS)
        ),
    };
    rows.iter().map(line).collect()
}
