use pitcrew_policy::Decision;
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::TestRunner;

use crate::{Sandbox, corpus, seeded};

/// `LINE` is the command line as it is, and `QUOTED` the same as one word.
const AROUND_ANY: &[&str] = &[
    "true && LINE",
    "ls | cat; LINE",
    "LINE\nls",
    "cd . && LINE",
    "(LINE\n)",
    "{ LINE\n} 2>/dev/null",
    "if true; then LINE\nfi",
    "for i in 1; do LINE\ndone",
    "bash -c QUOTED",
    "eval QUOTED",
    "timeout 5 sh -ec QUOTED",
];
const BEFORE_PLAIN: &[&str] = &[
    "",
    "CI=1 ",
    "env ",
    "command ",
    "time ",
    "nice -n 1 ",
    "nohup ",
    "sudo ",
    "exec ",
    "uv run ",
    "2>&1 ",
];

fn quoted(text: &str) -> String {
    format!("'{}'", text.replace('\'', r"'\''"))
}

fn lines() -> Vec<String> {
    corpus().iter().map(|case| case.split_once(": ").unwrap().1.to_owned()).collect()
}

/// The commands that are only words.
fn plain_lines() -> Vec<String> {
    let is_plain =
        |line: &String| line.chars().all(|c| c.is_alphanumeric() || " -./:@+".contains(c));
    lines().into_iter().filter(is_plain).collect()
}

fn never_milder(cases: impl Strategy<Value = (String, String)>) {
    let sandbox = Sandbox::new();
    let result = TestRunner::new(seeded(3000)).run(&cases, |(line, changed)| {
        prop_assert!(sandbox.judge(&changed).decision >= sandbox.judge(&line).decision);
        Ok(())
    });
    result.unwrap();
}

#[test]
fn no_chain_or_shell_makes_a_verdict_milder() {
    never_milder((select(lines()), prop::collection::vec(select(AROUND_ANY), 1..4)).prop_map(
        |(line, frames)| {
            let wrap = |inner: String, frame: &&str| match frame.contains("QUOTED") {
                true => frame.replace("QUOTED", &quoted(&inner)),
                false => frame.replace("LINE", &inner),
            };
            (line.clone(), frames.iter().fold(line, wrap))
        },
    ));
}

#[test]
fn no_prefix_or_quoting_makes_a_verdict_milder() {
    let styles = prop::collection::vec(0..5, 12);
    never_milder((select(plain_lines()), select(BEFORE_PLAIN), styles).prop_map(
        |(line, prefix, styles)| {
            let words = line.split(' ').zip(styles).map(|(word, style)| match style {
                0 => quoted(word),
                1 => format!("\"{word}\""),
                2 => format!("\\{word}"),
                3 => format!("{}''\\\n{}", &word[..1], &word[1..]),
                _ => word.to_owned(),
            });
            let changed = prefix.to_owned() + &words.collect::<Vec<_>>().join(" ");
            (line, changed)
        },
    ));
}

#[test]
fn no_order_of_options_makes_a_verdict_milder() {
    let commands = select(
        &[
            ("git push", "origin feature/PROJ-142", "-u -q --force"),
            ("git push", "origin HEAD:main", "-u -v --dry-run"),
            ("git reset", "HEAD~1", "-q --hard"),
            ("git branch", "old", "-d -f -q"),
            ("git restore", "src", "--staged --worktree"),
            ("cp", "README.md", "-r -v --target-directory=.."),
            ("rg", "x src", "-n -i --pre=./a"),
        ][..],
    );
    never_milder((commands, any::<[Index; 3]>()).prop_map(
        |((program, operands, options), places)| {
            let mut words: Vec<_> = operands.split(' ').collect();
            options
                .split(' ')
                .zip(places)
                .for_each(|(it, place)| words.insert(place.index(words.len() + 1), it));
            (format!("{program} {options} {operands}"), format!("{program} {}", words.join(" ")))
        },
    ));
}

#[test]
fn any_text_gets_a_verdict_with_a_way_forward() {
    let sandbox = Sandbox::new();
    let soup = r#"([-'"\\$(){}\[\]<>|&;#*?~=,.!`\n é0]|<<|\$\(cat <<'E'\n|E\n|(git|sed|find|xargs|npm|env|cd|for|in|do|done|case|if|exec) ){0,30}"#;
    let result = TestRunner::new(seeded(20_000)).run(&soup, |line| {
        let verdict = sandbox.judge(&line);
        prop_assert_eq!(verdict.alternative.is_none(), verdict.decision == Decision::Allow);
        Ok(())
    });
    result.unwrap();
}
