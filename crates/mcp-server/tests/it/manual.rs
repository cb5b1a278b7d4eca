//! The manual's transcripts are what the binary prints.

use std::env;
use std::path::Path;

use pitcrew_testkit::Project;
use pitcrew_testkit::services::GitHub;

use crate::{show, with_rust};

const README: &str = include_str!("../../../../README.md");
const TUTORIAL: &str = include_str!("../../../../docs/tutorial.md");
/// What the tutorial calls the reader's repository, and the reader's folder.
const REMOTE: &str = "https://github.com/YOU/shop";
const HOME: &str = "/home/you";

/// The content of each fenced block of `page` that is in one of `languages`.
fn blocks<'a>(page: &'a str, languages: &[&str]) -> Vec<(&'a str, &'a str)> {
    let fenced = page.split("\n```").skip(1).step_by(2).filter_map(|it| it.split_once('\n'));
    fenced.filter(|(language, _)| languages.contains(language)).collect()
}

/// `text` without what differs from run to run: hashes, times and estimates.
fn steady(text: &str) -> String {
    let words = Vec::from_iter(text.trim().split_inclusive([' ', '\n', '(', ')', ':', ',']));
    let word = |(at, word): (usize, &&str)| {
        let bare = word.trim_end_matches([' ', '\n', '(', ')', ':', ',']);
        let is_hash = [10, 40].contains(&bare.len()) && bare.chars().all(|c| c.is_ascii_hexdigit());
        let is_measure = words.get(at + 1).is_some_and(|it| ["s)", "tokens)"].contains(it));
        if is_hash || is_measure { word.replace(bare, "#") } else { (*word).to_owned() }
    };
    words.iter().enumerate().map(word).collect()
}

/// Whether `printed` is `expected`, in which a line `…` stands for any lines.
fn matches(printed: &str, expected: &str) -> bool {
    let (printed, expected) = (steady(printed) + "\n", steady(expected) + "\n");
    let mut parts = expected.split("…\n");
    let after_first = printed.strip_prefix(parts.next().unwrap());
    let rest =
        after_first.and_then(|it| parts.try_fold(it, |rest, part| Some(rest.split_once(part)?.1)));
    rest.is_some_and(|rest| rest.is_empty() || expected.ends_with("…\n"))
}

#[test]
fn the_readme_shows_what_the_demo_prints() {
    let project = Project::new(&[]);
    let demo = show(&project, with_rust(&project, &["demo"]).env("TMPDIR", project.beside("home")));
    let folder = demo.split_whitespace().find_map(|it| it.strip_suffix("/evidence.html")).unwrap();
    let demo = steady(&demo.replace(folder, HOME).replace("<commit>", "0123456789"));
    let story = README.split("\n## ").next().unwrap();
    let shown = blocks(story, &["rust", "console"]);
    assert!(shown.len() >= 2);
    for part in shown.iter().flat_map(|(_, block)| block.split('…')) {
        assert!(
            demo.contains(&steady(part)),
            "the demo does not print:\n{part}\n\nIt prints:\n{demo}"
        );
    }
}

#[test]
fn the_tutorials_commands_print_what_it_shows() {
    let project = Project::new(&[]).with_origin();
    let home = project.beside("home");
    let origin = project.beside("origin.git");
    project.git(&["-C", "../origin.git", "update-ref", "-d", "refs/heads/main"]);
    let settings = format!(
        "[user]\nname = You\nemail = you@example.com\n[url \"{}\"]\ninsteadOf = {REMOTE}\n",
        origin.display()
    );
    project.write("../home/.gitconfig", &settings);
    let github = GitHub::start(origin);
    let binaries = Path::new(env!("CARGO_BIN_EXE_pitcrew")).parent().unwrap().display();
    let path = format!("{binaries}:{}", env::var("PATH").unwrap());

    // Each step starts in the folder that the one before it ended in.
    project.write("../folder", &home.display().to_string());
    let run = |script: &str| {
        let folder = project.beside("folder");
        let script =
            format!("exec 2>&1; cd \"$(<{folder:?})\"; trap 'pwd >{folder:?}' EXIT\n{script}");
        let mut bash = project.command("bash");
        bash.envs(with_rust(&project, &[]).get_envs().filter_map(|(name, it)| Some((name, it?))));
        let output = bash
            .env("PATH", &path)
            .envs(github.variables())
            .args(["-ec", &script])
            .output()
            .unwrap();
        let printed = String::from_utf8(output.stdout).unwrap();
        let lines = printed.split_inclusive('\n').filter(|it| !it.starts_with("Running for "));
        let printed = String::from_iter(lines).replace(home.to_str().unwrap(), HOME);
        (
            output.status.success(),
            printed.replace("acme/shop", "YOU/shop").replace("github.example", "github.com"),
        )
    };

    // Installing is tested by `cargo xtask install`, and the stand-in has a token of its own.
    let is_left_out =
        |block: &str| block.contains("cargo install") || block.contains("export GITHUB_TOKEN");
    for (language, block) in blocks(TUTORIAL, &["sh", "console"]) {
        if language == "sh" && !is_left_out(block) {
            let (has_passed, printed) = run(block);
            assert!(has_passed, "{block}\n{printed}");
        } else if language == "console" {
            for step in format!("\n{block}").split("\n$ ").skip(1) {
                let (command, expected) = step.split_once('\n').unwrap_or((step, ""));
                let (_, printed) = run(command);
                assert!(matches(&printed, expected), "$ {command}\n{printed}");
            }
        }
    }
    assert_eq!(github.hub().pulls.len(), 1);
}
