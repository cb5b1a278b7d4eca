use std::fs;

use pitcrew_ci::{CiJob, Error, Level, Report};
use serde_json::{Value, json};

use crate::{BASE, HEAD, MERGE, commits, detect, entry};

fn job(name: &str, event: &Value, more: &[(&str, &str)]) -> Result<CiJob, Error> {
    let file = tempfile::NamedTempFile::new().unwrap();
    fs::write(&file, event.to_string()).unwrap();
    let variables = [
        ("GITHUB_ACTIONS", "true"),
        ("GITHUB_EVENT_NAME", name),
        ("GITHUB_EVENT_PATH", file.path().to_str().unwrap()),
        ("GITHUB_REPOSITORY", "acme/shop"),
        ("GITHUB_SHA", MERGE),
    ];
    detect(&[&variables, more].concat()).map(Option::unwrap)
}

fn pull_request() -> Value {
    json!({
        "repository": {"owner": {"type": "Organization"}},
        "pull_request": {
            "number": 7, "title": "Add tax", "body": null, "labels": [{"name": "bug"}],
            "head": {"sha": HEAD, "ref": "tax"}, "base": {"sha": BASE, "ref": "main"},
        },
    })
}

fn announce(report: &Report, summary_before: &str) -> (String, String) {
    let summary = tempfile::NamedTempFile::new().unwrap();
    fs::write(&summary, summary_before).unwrap();
    let variable = ("GITHUB_STEP_SUMMARY", summary.path().to_str().unwrap());
    let mut log = Vec::new();
    job("pull_request", &pull_request(), &[variable]).unwrap().announce(report, &mut log).unwrap();
    (String::from_utf8(log).unwrap(), fs::read_to_string(&summary).unwrap())
}

#[test]
fn a_pull_request_is_judged_at_its_own_head() {
    let job = job("pull_request", &pull_request(), &[]).unwrap();
    assert_eq!(commits(&job), [Some(BASE), Some(HEAD), Some(MERGE)]);
    assert_eq!((job.base_branch.as_deref(), job.branch.as_deref()), (Some("main"), Some("tax")));
    assert_eq!((job.pull, job.title.as_str()), (Some(7), "Add tax"));
    assert_eq!(job.labels, ["bug"]);
}

#[test]
fn a_label_shows_write_access_only_in_a_persons_repository() {
    let mut event = pull_request();
    assert!(!job("pull_request", &event, &[]).unwrap().labels_need_write_access);
    event["repository"]["owner"]["type"] = json!("User");
    assert!(job("pull_request", &event, &[]).unwrap().labels_need_write_access);
}

#[test]
fn a_merge_queue_is_judged_at_the_queues_commit() {
    let group = json!({
        "head_sha": MERGE, "base_sha": BASE, "base_ref": "refs/heads/pr-1/next",
        "head_ref": format!("refs/heads/gh-readonly-queue/pr-1/next/pr-42-{BASE}"),
    });
    let job = job("merge_group", &json!({"merge_group": group}), &[]).unwrap();
    assert_eq!(commits(&job), [Some(BASE), Some(MERGE), Some(MERGE)]);
    assert_eq!((job.pull, job.base_branch.as_deref()), (Some(42), Some("pr-1/next")));
}

#[test]
fn only_a_push_to_the_default_branch_is_compared_with_what_was_there_before() {
    let base = |before: &str, pushed: &str| {
        let event = json!({"before": before, "repository": {"default_branch": "main"}});
        let job = job("push", &event, &[("GITHUB_REF", pushed)]).unwrap();
        assert_eq!(job.base_branch.as_deref(), Some("main"));
        job.base_commit
    };
    assert_eq!(base(BASE, "refs/heads/main").as_deref(), Some(BASE));
    assert_eq!(base(BASE, "refs/heads/tax"), None);
    assert_eq!(base(BASE, "refs/tags/main"), None);
    assert_eq!(base(&"0".repeat(40), "refs/heads/main"), None);
}

#[test]
fn an_unsafe_or_damaged_event_is_refused_with_its_cause() {
    let refusal = |name, event: &Value, more| job(name, event, more).unwrap_err().to_string();
    assert!(
        refusal("pull_request_target", &pull_request(), &[]).contains("`pull_request` instead")
    );
    assert!(refusal("pull_request", &json!({}), &[]).contains("has no `pull_request.head.sha`"));
    assert!(refusal("push", &json!({}), &[("GITHUB_EVENT_PATH", "")]).contains("is not set"));
    let mut event = pull_request();
    event["pull_request"]["base"]["ref"] = json!("main:refs/heads/other");
    assert!(refusal("pull_request", &event, &[]).contains("not the name of a branch"));
    event["pull_request"]["head"]["sha"] = json!("--upload-pack=x");
    assert!(refusal("pull_request", &event, &[]).contains("not the full id of a commit"));
}

#[test]
fn closing_keywords_count_only_in_prose_and_for_this_repository() {
    let mut job = job("pull_request", &pull_request(), &[]).unwrap();
    job.description =
        "<!-- Fixes #1 -->\n\n**Fixes:** #2, #3 and closes Acme/shop#4. `fixes #5`\n\n\
        ```\nfixes #6\n```\nResolved https://github.com/acme/shop/issues/7, fixes other/shop#8,\n\
        prefixes #9, see #10, fixes #2, fixes #11a <!-- closes #12 -->"
            .to_owned();
    assert_eq!(job.closed_issues(), [2, 4, 7]);
}

#[test]
fn no_text_becomes_a_workflow_command() {
    let job = job("pull_request", &pull_request(), &[]).unwrap();
    assert_eq!(
        job.as_text("cart::adds\n  ::error::a\r::stop-commands::b\n\0:\u{200B}:c x ###[group]d"),
        "cart::adds\n  : :error::a\n: :stop-commands::b\n: \u{200B}:c x ### [group]d"
    );
}

#[test]
fn annotations_are_escaped_and_the_summary_is_appended() {
    let entries = vec![
        entry(Level::Waived, None, "Off"),
        entry(Level::Blocking, Some("a,line=9::b.py"), "100%0A\n::error::x ##[error]y"),
    ];
    let report = Report { entries, markdown: "# Blocked\n".to_owned(), ..Report::default() };
    let (log, summary) = announce(&report, "Earlier");
    assert_eq!(
        log,
        "::error file=a%2Cline=9%3A%3Ab.py,line=3,title=pitcrew test-skipped::100%250A ::error::x ## [error]y\n\
         ::notice title=pitcrew test-skipped::Waived: Off\n"
    );
    assert_eq!(summary, "Earlier\n\n# Blocked\n");
}

#[test]
fn a_large_verdict_stays_within_the_limits() {
    let entries = vec![entry(Level::Doubt, None, &"long ".repeat(9000)); 25];
    let report = Report { entries, markdown: "| é |\n".repeat(200_000), ..Report::default() };
    let (log, summary) = announce(&report, &"x".repeat(1000));
    assert_eq!(log.lines().count(), 10);
    assert!(log.lines().all(|line| line.len() < 4096));
    assert!(log.ends_with("::warning title=pitcrew::16 more are in the job's summary.\n"));
    assert!((1_048_000..=1 << 20).contains(&summary.len()));
    assert!(summary.contains("is cut") && summary.ends_with("| é |\n"));
}
