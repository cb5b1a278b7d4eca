//! A program written against the released items. It is added to, and never changed.

use std::path::{Path, PathBuf};

use pitcrew_policy::{
    CommandPolicy, Context, Decision, GitContext, InvalidPattern, Policy, Verdict,
};

#[test]
fn it_still_compiles_and_runs() {
    let mut context = Context::new(".");
    let Context { sandbox, working_dir, home, in_sight, dependencies, scripts, .. } =
        context.clone();
    let _: ([PathBuf; 2], [Option<PathBuf>; 2], [Vec<String>; 2]) =
        ([sandbox, working_dir], [home, in_sight], [dependencies, scripts]);
    context.git = GitContext::default();
    let GitContext { branch, head, upstream, push_default, bases, remotes, push_refspecs, .. } =
        context.git.clone();
    let _: ([Option<String>; 4], [Vec<String>; 3]) =
        ([branch, head, upstream, push_default], [bases, remotes, push_refspecs]);

    let mut policy = Policy::default();
    let refused: InvalidPattern = policy.add(Decision::Allow, "a | b", None).unwrap_err();
    let _: Box<dyn std::error::Error + Send + Sync> = refused.into();
    policy.add(Decision::Ask, "ls", Some("It is slow.")).unwrap();

    let policy: Box<dyn CommandPolicy + Send + Sync> = Box::new(policy.clone());
    let verdict = policy.command("ls", &context);
    assert_eq!(serde_json::to_value(&verdict).unwrap()["decision"], "ask");
    let Verdict { decision, rule, word, reason, alternative, .. } = verdict;
    let _: (&'static str, [String; 2], Option<String>) = (rule, [word, reason], alternative);
    let (Decision::Allow | Decision::Ask | Decision::Deny) = decision;
    assert!(policy.write(Path::new("/etc/hosts"), &context).decision > decision);
}
