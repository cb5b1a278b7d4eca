//! Our own parsers, in this process and with overflow checks, on samples that are mangled at random.

use std::hint::black_box;
use std::sync::mpsc;
use std::time::Duration;
use std::{env, fs, thread};

use anyhow::{Result, bail};
use fastrand::Rng;
use pitcrew_agent_core::{Document, FileChange, RepoPath};
use pitcrew_checks::reports;
use pitcrew_policy::{CommandPolicy, Context, Policy};
use serde_json::Value;

use super::Trial;

const PATIENCE: Duration = Duration::from_secs(10);
const MAX_CHARS: usize = 20_000;
const TICKETS: &str = include_str!("../../../fixtures/tickets.jsonl");
const COMMANDS: &str = include_str!("../../../fixtures/commands.jsonl");
/// `--- KIND` starts each sample.
const SAMPLES: &str = include_str!("../../../fixtures/fuzz.txt");
/// Letters of every width, those whose other case has another, and what opens or ends something.
const ODD: &str = "é日🦀İẞ\u{0}\u{FEFF}\u{2028}\u{A0}\r\n\t \\'\"`$(){}[]<>|&;#*_-:!=~@/.019";

type Parser = fn(&str);

pub(super) fn run(trial: &mut Trial) -> Result<String> {
    let targets: [(&str, Vec<String>, Parser); 6] = [
        ("markup", [fields(TICKETS, "body"), samples("markup")].concat(), markup),
        ("front matter", samples("front"), front_matter),
        ("shell", fields(COMMANDS, "command"), shell),
        ("test reports", samples("report"), report),
        ("test code", samples("code"), test_code),
        ("hook payloads", samples("hook"), hook),
    ];
    let (rounds, kinds) = (trial.count(50_000, 500), targets.len());
    for (name, samples, parse) in targets {
        let ((give, inputs), (done, results)) = (mpsc::channel::<String>(), mpsc::channel());
        thread::spawn(move || {
            inputs.iter().try_for_each(|input| {
                parse(&input);
                done.send(())
            })
        });
        for _ in 0..rounds {
            let input = mangle(&samples, &mut trial.rng);
            give.send(input.clone())?;
            if let Err(ending) = results.recv_timeout(PATIENCE) {
                let file = env::temp_dir().join(format!("pitcrew-fuzz-{}", std::process::id()));
                fs::write(&file, input)?;
                bail!("{name} panicked or hung ({ending:?}) on the input in {}", file.display());
            }
        }
    }
    Ok(format!("{rounds} inputs for each of {kinds} kinds of parser, with no panic and no hang"))
}

fn markup(text: &str) {
    for read in [Document::from_wiki, Document::from_pasted, Document::from_confluence] {
        black_box(read(text).to_string());
    }
    black_box(text.parse().map(|adf| Document::from_adf(&adf).to_string()).ok());
}

fn front_matter(text: &str) {
    black_box((pitcrew_crew::Agent::parse(text).ok(), pitcrew_downstream::pasted(None, text).ok()));
}

/// It only judges. The folder is not there, so no glob has anything to read.
fn shell(line: &str) {
    black_box(Policy::default().command(line, &Context::new("/nowhere/sandbox")));
}

fn report(text: &str) {
    black_box([reports::junit, reports::jest, reports::node].map(|read| read(text).ok()));
    black_box(reports::printed(text));
}

fn test_code(text: &str) {
    for file in
        ["a.rs", "a.test.ts", "test_a.py", "a_test.go"].into_iter().filter_map(RepoPath::new)
    {
        black_box(pitcrew_checks::declarations(&file, text));
        let change = [FileChange::new(file, Some(text.to_owned()), Some(format!("\n{text}")))];
        black_box(pitcrew_checks::review(&change));
    }
}

fn hook(text: &str) {
    black_box(pitcrew_editors::Event::of_unreadable(text));
    for dialect in pitcrew_editors::EDITORS.iter().filter_map(|editor| editor.dialect()) {
        black_box(dialect.event(text).ok());
    }
}

fn mangle(samples: &[String], rng: &mut Rng) -> String {
    let [mut text, other] =
        [(); 2].map(|()| Vec::from_iter(samples[rng.usize(..samples.len())].chars()));
    let odd = Vec::from_iter(ODD.chars());
    let span = |rng: &mut Rng, length: usize| {
        let start = rng.usize(..=length);
        start..length.min(start + rng.usize(..24))
    };
    for _ in 0..rng.usize(1..6) {
        let at = span(rng, text.len());
        match rng.usize(..10) {
            0 => text.truncate(at.start),
            1 | 2 => drop(text.drain(at)),
            3 => drop(text.splice(at.start..at.start, text[at].repeat(rng.usize(2..600)))),
            4 | 5 => drop(text.splice(at, other[span(rng, other.len())].iter().copied())),
            _ => text.insert(at.start, odd[rng.usize(..odd.len())]),
        }
        text.truncate(MAX_CHARS);
    }
    String::from_iter(text)
}

fn fields(lines: &str, name: &str) -> Vec<String> {
    let cases = lines.lines().filter_map(|line| line.parse::<Value>().ok());
    cases
        .map(|case| case[name].as_str().map_or_else(|| case[name].to_string(), str::to_owned))
        .collect()
}

fn samples(kind: &str) -> Vec<String> {
    let all =
        SAMPLES.split("\n--- ").filter_map(|sample| sample.strip_prefix(kind)?.strip_prefix('\n'));
    all.map(str::to_owned).collect()
}
