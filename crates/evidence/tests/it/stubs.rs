//! What stubs, repeats and mutants make of a criterion.

use pitcrew_evidence::{Evidence, Proof, ProofCache, State, TrialRun};

use crate::script::{Script, objections, run, stopped};

const PASSES: &str = "shop_1_ac1:passed";
const FAILS: &str = "shop_1_ac1:failed";
const NEW_FUNCTION: [&str; 2] = ["", "function total(a, b) {\n  return add(a, b)\n}\n"];

/// The test fails on the base and passes on the change. The trials after that are `rest`.
fn script(source: [&'static str; 2], rest: Vec<(&'static str, TrialRun)>) -> Script {
    let control = [
        ("head as written", PASSES),
        ("old named", FAILS),
        ("old named", FAILS),
        ("head named", PASSES),
    ];
    let mut script =
        Script::with_criterion(control.map(|(trial, it)| (trial, run(it))).into_iter().chain(rest));
    script.source = source;
    script
}

/// The same, and the test passes alone. It leaves no trace, so its file and the suite are traced last.
fn stubbed(source: [&'static str; 2], stubs: Vec<(&'static str, TrialRun)>) -> Proof {
    let runs = [("traced named", run(PASSES))].into_iter().chain(stubs);
    let traced = ["traced only", "traced keep going"].map(|trial| (trial, run(PASSES)));
    script(source, runs.chain(traced).collect()).prove()
}

fn survives_both_values(throwing: &str) -> Vec<(&'static str, TrialRun)> {
    vec![
        ("empty named", run(PASSES)),
        ("one named", run(PASSES)),
        ("throwing named", run(throwing)),
    ]
}

#[test]
fn a_test_that_lacks_a_name_on_the_base_is_new_once_it_notices_either_value() {
    let proof =
        stubbed(NEW_FUNCTION, vec![("empty named", run(PASSES)), ("one named", run(FAILS))]);
    assert_eq!((proof.table[0].state, proof.doubts.len()), (State::New, 0));
}

#[test]
fn a_test_that_notices_nothing_is_hollow() {
    for (throwing, why) in
        [(FAILS, "is only `return undefined;` or `return 1;`"), (PASSES, "throws at once")]
    {
        let proof = stubbed(NEW_FUNCTION, survives_both_values(throwing));
        assert_eq!(proof.table[0].state, State::Hollow);
        assert!(objections(&proof)[0].contains(why), "{:?}", objections(&proof));
    }
}

#[test]
fn reaching_the_code_is_enough_where_its_old_version_failed_the_test() {
    let fixed = ["function total(a) { return a.n }\n", "function total(a) { return a?.n }\n"];
    let proof = stubbed(fixed, survives_both_values(FAILS));
    assert_eq!(proof.table[0].state, State::Proven);
    assert!(Evidence::table(&proof.table).contains("caught the old code's fault"));

    let placeholder = ["function total() { throw new Error('not implemented') }\n", fixed[1]];
    assert_eq!(stubbed(placeholder, survives_both_values(FAILS)).table[0].state, State::Hollow);
}

#[test]
fn a_stub_that_times_out_or_does_not_load_shows_nothing() {
    let stubs = vec![
        ("empty named", stopped(None)),
        ("one named", run(":not_loaded")),
        ("throwing named", run(FAILS)),
    ];
    let proof = stubbed(NEW_FUNCTION, stubs);
    assert_eq!((proof.table[0].state, objections(&proof)), (State::Doubtful, Vec::new()));
}

#[test]
fn a_mutant_that_survives_is_only_listed() {
    let source = ["", "function total(a, b) {\n  console.log(a + b)\n  return a + b\n}\n"];
    let proof = stubbed(source, vec![("empty named", run(FAILS)), ("mutant named", run(PASSES))]);
    assert_eq!((proof.table[0].state, proof.mutants_tried), (State::New, 1));
    assert_eq!((proof.untested[0].line, proof.untested[0].edit.as_str()), (3, "`+` to `-`"));
}

#[test]
fn a_test_that_fails_alone_is_flaky() {
    let constant = ["const RATE = 1\n", "const RATE = 2\n"];
    assert_eq!(
        script(constant, vec![("head named", run(FAILS))]).prove().table[0].state,
        State::Flaky
    );
}

#[test]
fn a_test_that_failed_on_the_same_content_before_is_flaky() {
    let mut first = ProofCache::default();
    Script::with_criterion([("head as written", run(FAILS)), ("base keep going", run(""))])
        .prove_with(&mut first);
    let mut second = ProofCache::default();
    second.controls = first.controls;
    let script =
        script(["const RATE = 1\n", "const RATE = 2\n"], vec![("head named", run(PASSES))]);
    assert_eq!(script.prove_with(&mut second).table[0].state, State::Flaky);
}

#[test]
fn a_method_that_becomes_like_its_namesake_has_changed() {
    let source = [
        "class A {\n  total() { return a() }\n}\nclass B {\n  total() { return b() }\n}\n",
        "class A {\n  total() { return a() }\n}\nclass B {\n  total() { return a() }\n}\n",
    ];
    assert_eq!(stubbed(source, vec![("empty named", run(FAILS))]).table[0].state, State::Proven);
}

fn on_two_cores(trials: &[(&'static str, &str)]) -> State {
    let traced = [("traced only", PASSES), ("traced keep going", PASSES)];
    let all = [("head as written", PASSES)].into_iter().chain(trials.iter().copied()).chain(traced);
    let mut script = Script::with_criterion(all.map(|(trial, results)| (trial, run(results))));
    script.source = NEW_FUNCTION;
    script.width = 2;
    script.prove().table[0].state
}

#[test]
fn a_test_that_passes_in_isolation_has_its_runs_made_side_by_side() {
    let state = on_two_cores(&[
        ("isolated old named", FAILS),
        ("isolated old named", FAILS),
        ("isolated head named", PASSES),
        ("traced named", PASSES),
        ("isolated empty named", PASSES),
        ("isolated one named", FAILS),
    ]);
    assert_eq!(state, State::New);
}

#[test]
fn failures_that_isolation_may_have_caused_show_nothing() {
    let state = on_two_cores(&[
        ("isolated old named", FAILS),
        ("isolated old named", FAILS),
        ("isolated head named", FAILS),
        ("old named", FAILS),
        ("old named", FAILS),
        ("head named", PASSES),
        ("traced named", PASSES),
        ("empty named", PASSES),
        ("one named", PASSES),
        ("throwing named", FAILS),
    ]);
    assert_eq!(state, State::Hollow);
}
