//! The state that a criterion gets from its control run.

use pitcrew_evidence::{Evidence, ProofCache, State, TrialRun};

use crate::script::{Script, objections, run, stopped};

const PASSES: &str = "shop_1_ac1:passed";
const FAILS: &str = "shop_1_ac1:failed";

/// The test does as `on_base` says in each of its runs there, and passes in all others.
fn controlled(on_base: &[TrialRun]) -> Script {
    let mut runs = vec![("head as written", run(PASSES))];
    runs.extend(on_base.iter().map(|it| ("old named", it.clone())));
    let is_usable = on_base[0].exit_code.is_some() && on_base[0].obstacle.is_none();
    if !is_usable {
        runs.push(("old only", on_base[0].clone()));
    }
    runs.push((if is_usable { "head named" } else { "head only" }, run(PASSES)));
    let is_steady = on_base.iter().all(|it| it.exit_code == on_base[0].exit_code);
    runs.extend((is_usable && is_steady).then(|| ("head named", run(PASSES))));
    Script::with_criterion(runs)
}

#[test]
fn the_result_on_the_base_decides_the_state() {
    for (on_base, state) in [
        (vec![run(FAILS), run(FAILS)], State::Proven),
        (vec![run(FAILS), run(PASSES)], State::Flaky),
        (vec![run(":not_loaded")], State::Doubtful),
        (vec![run(PASSES)], State::Covered),
    ] {
        assert_eq!(controlled(&on_base).prove().table[0].state, state);
    }
}

#[test]
fn a_change_that_no_test_shows_needs_a_person() {
    let proof = controlled(&[run(PASSES)]).prove();
    assert!(objections(&proof)[0].starts_with("evidence-unproven"));
    assert_eq!(proof.doubts[0].rule, "new-behaviour-unproven");
}

#[test]
fn a_control_run_that_did_not_work_gives_its_cause_and_its_log() {
    let mut uninstalled = run(FAILS);
    uninstalled.obstacle = Some("the install failed".to_owned());
    for (on_base, cause) in
        [(stopped(None), "it ran past the deadline"), (uninstalled, "the install failed")]
    {
        let proof = controlled(&[on_base]).prove();
        assert_eq!(proof.table[0].state, State::Covered);
        let note = format!("There is no control run: on the base, {cause}. Log: run.log");
        assert!(Evidence::table(&proof.table).contains(&note), "{:?}", proof.table);
    }
}

#[test]
fn a_test_that_needs_a_build_first_is_run_with_the_whole_command() {
    let script = Script::with_criterion([
        ("head as written", run(PASSES)),
        ("old named", run(":not_loaded")),
        ("head named", run(":not_loaded")),
        ("old only", run(":not_loaded")),
        ("head only", run(":not_loaded")),
        ("old keep going", run(FAILS)),
        ("old keep going", run(FAILS)),
        ("head keep going", run(PASSES)),
    ]);
    assert_eq!(script.prove().table[0].state, State::Proven);
}

#[test]
fn a_test_that_fails_on_a_clean_copy_of_the_change_blocks() {
    let trials = [
        "old named",
        "old named",
        "head named",
        "old only",
        "old only",
        "head only",
        "old keep going",
        "old keep going",
        "head keep going",
    ];
    let runs =
        [("head as written", run(PASSES))].into_iter().chain(trials.map(|it| (it, run(FAILS))));
    let proof = Script::with_criterion(runs).prove();
    assert_eq!(proof.table[0].state, State::Failing);
    assert!(objections(&proof)[0].ends_with("so the commit would be broken."));
}

#[test]
fn what_is_known_does_not_run_again() {
    let mut cache = ProofCache::default();
    controlled(&[run(FAILS), run(FAILS)]).prove_with(&mut cache);
    assert_eq!(Script::with_criterion([]).prove_with(&mut cache).table[0].state, State::Proven);
}

#[test]
fn a_linked_test_that_fails_on_both_sides_blocks() {
    let trials = ["head as written", "base keep going", "head keep going"];
    let proof = Script::with_criterion(trials.map(|it| (it, run(FAILS)))).prove();
    assert_eq!(
        objections(&proof),
        [r#"evidence-failing: AC1 ("1 and 2 make 3"): The test "shop_1_ac1" fails."#]
    );
}

#[test]
fn a_linked_test_that_newly_fails_gets_no_second_try() {
    let runs = [("head as written", run(FAILS)), ("base keep going", run(""))];
    assert_eq!(Script::with_criterion(runs).prove().table[0].state, State::Failing);
}
