//! The example at the end of each command's help.

use clap::Command;

const EXAMPLES: &[&str] = &[
    "serve --enableHttpTransport --agentsDir agents",
    "setup --editor claude --yes",
    "doctor",
    "do PROJ-142",
    "check PROJ-142",
    "repair PROJ-142",
    "commit PROJ-142",
    "review PROJ-142 --post",
    "publish PROJ-142 --target pr --no-dry-run",
    "run PROJ-142 PROJ-143 --jobs 2 --pr",
    "status",
    "audit --ticket PROJ-142 --kind deny",
    "report --since 2026-03-01 --out report.html",
    "clean --yes",
    "release PROJ-142",
    "agents .claude/agents",
    "hook claude",
    "allow PROJ-142 .github/workflows/ci.yml",
    "matrix timeline",
    "matrix init 'A Hello World website'",
    "matrix next 'Add the home page'",
    "matrix prompt --coder claude-code",
    "check-command -- 'git push --force'",
    "exec PROJ-142 -- npm test",
    "discard PROJ-142 scratch.py",
    "trust",
    "rules --ticket PROJ-142",
    "rules add 'Never log an email address'",
    "rules remove L3",
    "scope",
    "distill src",
    "demo",
    "completions zsh",
];

/// `command` with the first example of each subcommand. `above` is the words that lead to it.
pub(crate) fn with_examples(command: Command, above: &str) -> Command {
    command.mut_subcommands(|inner| {
        let words = format!("{above}{} ", inner.get_name());
        match EXAMPLES.iter().find(|it| format!("{it} ").starts_with(&words)) {
            Some(example) => {
                with_examples(inner.after_help(format!("Example: pitcrew {example}")), &words)
            }
            None => inner,
        }
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_command_has_an_example_that_parses() {
        fn lacking(command: &Command) -> Vec<String> {
            let shown = command.get_subcommands().filter(|it| !it.is_hide_set());
            shown
                .flat_map(|it| {
                    lacking(it)
                        .into_iter()
                        .chain(it.get_after_help().is_none().then(|| it.to_string()))
                })
                .collect()
        }
        assert_eq!(lacking(&crate::arguments::grammar()), [""; 0]);
        for example in EXAMPLES {
            let words = shlex::split(&format!("pitcrew {example}")).unwrap();
            assert!(crate::parse(words).is_ok(), "{example}");
        }
    }
}
