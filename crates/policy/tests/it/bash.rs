//! The policy's words against bash's own. A team rule matches only the exact words, so it shows them.

use std::process::Command;

use pitcrew_policy::{CommandPolicy, Decision, Policy};
use proptest::prelude::*;
use proptest::test_runner::TestRunner;

use crate::{Sandbox, seeded};

const PIECE: &str = concat!(
    r#"[a-c=:,.é-]{1,3}|'[a "\\$;#{}]{0,3}'|"([a ';#{}]|\\[a"\\$`]|\$v |\$\{e\}){0,3}"|\\[ a'"\\$;#]|\\\n|a#"#,
    r#"|\$'(a|\\[t\\']|\\x41|\\101){0,2}'|\{a,('b c'|\{b,c\}|)\}|\{(1\.\.3|c\.\.a|08\.\.10|a)\}|\$\{[ve]\}"#,
);
const WORD: &str = r"~|~/a|src/\*\.ts|s\?c|\[RM\]\*|''";

#[test]
fn our_words_are_bashs() {
    let sandbox = Sandbox::new();
    let word =
        prop_oneof![4 => prop::collection::vec(PIECE, 1..4).prop_map(|it| it.concat()), 1 => WORD];
    let result = TestRunner::new(seeded(400)).run(&prop::collection::vec(word, 1..4), |words| {
        let line = |program| format!("v='x y'; e=; {program} first {} last", words.join(" "));
        let mut bash = Command::new("bash");
        bash.current_dir(&sandbox.context.sandbox)
            .env_clear()
            .env("HOME", sandbox.context.home.as_ref().unwrap());
        let printed = bash.args(["-c", &line(r"printf '%s\0'")]).output().unwrap().stdout;
        let printed = String::from_utf8(printed).unwrap();
        let quoted: String = printed
            .split_terminator('\0')
            .map(|it| format!(" '{}'", it.replace('\'', r"'\''")))
            .collect();

        let mut policy = Policy::default();
        policy.add(Decision::Allow, &format!("show{quoted}"), None).unwrap();
        prop_assert_eq!(
            policy.command(&line("show"), &sandbox.context).rule,
            "team-allow",
            "{}",
            quoted
        );
        Ok(())
    });
    result.unwrap();
}
