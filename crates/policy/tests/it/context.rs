use std::os::unix::fs::symlink;

use pitcrew_policy::{CommandPolicy, Decision};

use crate::Sandbox;

#[test]
fn a_push_is_judged_by_where_it_ends() {
    let mut sandbox = Sandbox::new();
    sandbox.context.git.bases = vec!["develop".into()];
    sandbox.check([
        "allow: git push",
        "deny: git push origin HEAD:develop",
        "deny: git push origin :",
    ]);

    sandbox.context.git.upstream = Some("develop".into());
    sandbox.check(["deny: git push", "allow: git push -u origin feature/PROJ-142"]);
    sandbox.context.git.push_default = Some("upstream".into());
    sandbox.check([
        "deny: git push origin feature/PROJ-142",
        "allow: git push origin HEAD:feature/PROJ-142",
    ]);

    sandbox.context.git.push_default = Some("current".into());
    sandbox.check(["allow: git push"]);
    sandbox.context.git.push_refspecs = vec!["HEAD:refs/heads/main".into()];
    sandbox.check(["deny: git push origin"]);

    let mut sandbox = Sandbox::new();
    sandbox.context.git.head = Some("main".into());
    sandbox.check(["deny: git push", "deny: git push origin HEAD"]);
}

#[test]
fn a_team_tightens_and_loosens() {
    let mut sandbox = Sandbox::new();
    for (decision, pattern) in [
        (Decision::Allow, "rm -rf dist"),
        (Decision::Allow, "just *"),
        (Decision::Allow, "pitcrew *"),
        (Decision::Ask, "cargo test --release"),
        (Decision::Deny, "just deploy"),
    ] {
        sandbox.policy.add(decision, pattern, None).unwrap();
    }
    sandbox.check([
        "allow: rm -rf dist && just test",
        "deny: rm -rf dist src",
        "deny: just test; rm x",
        "deny: just test > ../log",
        "deny: just test ../project",
        "deny: env just -v deploy",
        "deny: pitcrew trust",
        "ask: cargo --locked test -q --release",
    ]);
    assert!(sandbox.policy.add(Decision::Allow, "a && b", None).is_err());
    assert!(sandbox.policy.add(Decision::Allow, "*", None).is_err());
}

#[test]
fn a_write_tool_stays_inside_too() {
    let sandbox = Sandbox::new();
    symlink("../project/new.txt", sandbox.context.sandbox.join("dangling")).unwrap();
    for (path, rule) in [
        ("src/new/a.ts", "everyday"),
        ("../sandbox-PROJ-1420/a.ts", "outside-sandbox"),
        ("dangling", "outside-sandbox"),
        ("~/.profile", "outside-sandbox"),
        ("src/../.GIT", "reconfigure"),
    ] {
        assert_eq!(sandbox.policy.write(path.as_ref(), &sandbox.context).rule, rule, "{path}");
    }
}

#[test]
fn a_refusal_names_the_word_and_the_way_forward() {
    let verdict = Sandbox::new().judge("npm test && timeout 5 rm -r dist");
    assert_eq!((verdict.rule, verdict.word.as_str()), ("delete", "rm"));
    assert!(verdict.alternative.unwrap().contains("discard_files"));
}

#[test]
fn a_pattern_with_no_break_spaces_holds() {
    let mut sandbox = Sandbox::new();
    sandbox.policy.add(Decision::Deny, "cargo\u{A0}bench", None).unwrap();
    sandbox.check(["deny: cargo bench"]);
}
