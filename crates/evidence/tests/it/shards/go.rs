use pitcrew_ecosystems::reports::Outcome::{Failed, NotLoaded};
use pitcrew_evidence::TrialMode;

use super::suite::{Suite, passed};

fn test_file(package: &str, body: &str) -> String {
    format!("package {package}\n\nimport \"testing\"\n\nfunc TestIt(t *testing.T) {{ {body} }}\n")
}

#[test]
#[ignore = "needs Go"]
fn go_test() {
    let suite = Suite::new(&[
        ("go.mod", "module example.com/shop\n\ngo 1.21\n"),
        ("fails/it_test.go", &test_file("fails", "t.Fail()")),
        ("broken/it_test.go", &test_file("broken", "missing()")),
        ("unparsed/it_test.go", "package unparsed\n\nimport (\n"),
        ("tagged/it_test.go", &format!("//go:build slow\n\n{}", test_file("tagged", ""))),
    ])
    .with_parts("PART/it_test.go", &test_file("PART", ""));
    suite.assert_splits("go test ./...", &[Failed, NotLoaded]);
    suite.assert_splits("go test -json -tags slow -run It ./... -count 1", &[Failed, NotLoaded]);
    suite.assert_unsplit("go test cart/it_test.go");
    suite.assert_empty_shard_passes(
        "go test -coverprofile c.out ./... && go tool cover -func c.out",
    );
    let runs = suite.shards("cd cart && go test", TrialMode::KeepGoing);
    assert_eq!(runs.iter().map(passed).sum::<usize>(), 1);
}
