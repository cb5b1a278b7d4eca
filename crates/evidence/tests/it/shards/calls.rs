//! A call that a shard has recorded is repeated on another machine.

use pitcrew_ecosystems::runners::Wanted;
use pitcrew_evidence::TrialMode;

use super::suite::{Suite, passed};

const FILES: &[(&str, &str)] = &[
    ("Cargo.toml", "[package]\nname = 'shop'\nedition = '2021'\n[workspace]\n"),
    (
        "src/lib.rs",
        r#"#[test] fn finds_its_folders() {
            let var = |name| std::env::var(name).unwrap();
            let own = [var("HOME"), var("TMPDIR"), var("PITCREW_REPORTS"), var("CARGO_MANIFEST_DIR")];
            assert_eq!(var("FOLDERS"), own.join("/a:"));
        }"#,
    ),
];

#[test]
fn it_has_nothing_of_the_shard_or_of_the_machine() {
    let command = r#"FOLDERS="$HOME/a:$TMPDIR/a:$PITCREW_REPORTS/a:$PWD" PART=$PITCREW_SHARD cargo test --lib"#;
    let runs = Suite::new(FILES).shards(command, TrialMode::AsWritten);
    let elsewhere = Suite::new(FILES);
    let other_runs = elsewhere.shards(command, TrialMode::AsWritten);
    let report = &runs.iter().find(|run| passed(run) == 1).unwrap().reports[0];
    assert!(other_runs.iter().all(|run| run.reports[0].call == report.call));

    let wanted = [Wanted { result: &report.results[0], file: Some("src/lib.rs") }];
    let mode = TrialMode::Named(report.call.as_ref().unwrap(), &wanted);
    assert!(elsewhere.shards(command, mode).iter().all(|run| passed(run) == 1));
}

#[test]
fn the_command_is_told_its_shard() {
    let runs = Suite::new(FILES).shards(r#"[ "$PITCREW_SHARD" = 2/3 ]"#, TrialMode::AsWritten);
    assert_eq!(runs.iter().map(|run| run.has_failed()).collect::<Vec<_>>(), [true, false, true]);
}
