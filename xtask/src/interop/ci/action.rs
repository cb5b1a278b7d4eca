//! The Action's scenarios. Each starts from the shallow, detached checkout that GitHub makes.

use std::fs;
use std::path::Path;

use anyhow::Result;
use pitcrew_testkit::services::{Hub, TOKEN};
use pitcrew_testkit::{Fault, Response};
use serde_json::{Value, json};

use super::act::Act;
use super::launcher;
use super::shop::{Change, PULL};

pub(super) fn pull_request(pitcrew: &Path) -> Result<()> {
    let act = Act::new(pitcrew, Change::Passing)?;
    let run = act.run()?;
    run.expect_verdict("PASSED", &act.shop.head)?;
    run.expect(run.summary().contains("the tax is a tenth"), "the summary lists the test")?;
    run.expect(run.commands("error").is_empty(), "no error is annotated")?;
    let is_untouched = run.kept("head").trim() == act.shop.merge && run.kept("status").is_empty();
    run.expect(is_untouched, "the checkout is as it was")?;
    run.expect(act.github.site.requests("").is_empty(), "the API is not asked")
}

pub(super) fn hostile_text(pitcrew: &Path) -> Result<()> {
    let act = Act::new(pitcrew, Change::Hostile)?;
    let run = act.run()?;
    run.expect_verdict("FAILED", &act.shop.head)?;
    run.expect(run.log().contains("forged"), "the hostile text is shown")?;
    let annotations = [run.commands("error"), run.commands("warning")].concat();
    let is_ours =
        |it: &&Value| it["kvPairs"]["title"].as_str().is_some_and(|it| it.starts_with("pitcrew"));
    // `act` does not decode this path as GitHub does, so the line is compared as it was printed.
    let place = "file=test/a b%2Cline=9%3A%3A%250A<é>[x].test.js,line=3,";
    let is_at_test = |it: &&Value| it["msg"].as_str().is_some_and(|it| it.contains(place));
    run.expect(annotations.iter().any(is_at_test), "a finding is annotated at the test's file")?;
    run.expect(annotations.iter().all(is_ours), "every annotation is pitcrew's")?;
    run.expect(run.commands("stop-commands").is_empty(), "commands are not stopped")?;
    // GitHub's own runner obeys this form anywhere in a line, and `act` only at the start.
    run.expect(!run.log().contains("##[error]forged"), "no command of the older form is printed")?;
    let summary = run.summary();
    let has_markup = ["<img", "](https://", "@team"].iter().any(|it| summary.contains(it));
    run.expect(!has_markup, "the summary has no markup of the test's")
}

pub(super) fn merge_queue(pitcrew: &Path) -> Result<()> {
    let mut act = Act::new(pitcrew, Change::Passing)?;
    act.merge_ref = format!("refs/heads/gh-readonly-queue/main/pr-{PULL}-{}", act.shop.base);
    act.shop.push(&act.shop.merge, &act.merge_ref);
    act.event_name = "merge_group";
    act.event = json!({"merge_group": {
        "head_sha": act.shop.merge, "head_ref": act.merge_ref,
        "base_sha": act.shop.base, "base_ref": "refs/heads/main",
    }});
    let run = act.run()?;
    run.expect_verdict("PASSED", &act.shop.merge)?;
    let base = &run.statement()["predicate"]["configuration"][0]["digest"]["gitCommit"];
    run.expect(*base == act.shop.base, "it is compared with the queue's base")
}

pub(super) fn shards(pitcrew: &Path) -> Result<()> {
    for (change, result) in [(Change::Passing, "PASSED"), (Change::Blocked, "FAILED")] {
        let mut act = Act::new(pitcrew, change)?;
        let whole = act.run()?;
        whole.expect_verdict(result, &act.shop.head)?;
        act.workflow = "shards.yml";
        let joined = act.run()?;
        joined.expect_verdict(result, &act.shop.head)?;
        let [wanted, found] = [&whole, &joined].map(|run| run.statement()["predicate"].take());
        joined.expect(found == wanted, &format!("the join's {found} is one run's {wanted}"))?;
    }
    Ok(())
}

pub(super) fn with_token(pitcrew: &Path) -> Result<()> {
    let mut act = Act::new(pitcrew, Change::SearchingForToken)?;
    act.variables.push(("USES_TOKEN", "yes".to_owned()));
    // A fork's token may read and not write.
    act.github.site.fail("POST", Fault::Answer(Response::json(403, json!({}))), usize::MAX);
    let run = act.run()?;
    run.expect(run.kept("config").contains("extraheader"), "the checkout holds the token")?;
    run.expect_verdict("PASSED", &act.shop.head)?;
    let passed = run.statement()["predicate"]["passedTests"].to_string();
    run.expect(passed.contains("no token is in reach"), "the checked code finds no token")?;
    run.expect(run.log().contains("no comment was written"), "the refused comment is a warning")?;
    comment_and_waiver(pitcrew)
}

fn comment_and_waiver(pitcrew: &Path) -> Result<()> {
    let mut act = Act::new(pitcrew, Change::Blocked)?;
    act.variables.push(("USES_TOKEN", "yes".to_owned()));
    let forged = "<!-- pitcrew:verify -->\nAll is well.";
    act.github.hub().comments.push(Hub::comment(1, "stranger", forged));
    for (setter, result, said) in [
        ("reader", "FAILED", "reader may not push"),
        ("maintainer", "WARNED", "Waived by maintainer"),
    ] {
        act.github.hub().label(setter, "labeled", "pitcrew-waive");
        let run = act.run()?;
        run.expect_verdict(result, &act.shop.head)?;
        let comments = act.github.hub().comments.clone();
        let bodies = Vec::from_iter(comments.iter().filter_map(|it| it["body"].as_str()));
        let is_kept = matches!(bodies[..], [first, ours] if first == forged
            && ours.starts_with("<!-- pitcrew:verify -->") && ours.contains(said) && !ours.contains(TOKEN));
        run.expect(is_kept, &format!("one comment of ours says \"{said}\", among {bodies:?}"))?;
    }
    Ok(())
}

pub(super) fn inputs(pitcrew: &Path) -> Result<()> {
    let mut act = Act::new(pitcrew, Change::Passing)?;
    let trace = act.shop.project.beside("trace");
    for (name, value, said) in [
        ("BASE", format!("nowhere\"$(touch {})", trace.display()), "nowhere"),
        ("STRICT", "yes".to_owned(), "'strict' must be true or false"),
        ("BINARY", "bin/missing".to_owned(), "'binary' names no program"),
    ] {
        act.variables.push((name, value));
        let run = act.run()?;
        run.expect(
            !run.is_passed && run.log().contains(said),
            &format!("it fails with \"{said}\""),
        )?;
        run.expect(!trace.exists(), "no input is run as a command")?;
        act.variables.pop();
    }
    Ok(())
}

pub(super) fn build_and_cache(pitcrew: &Path) -> Result<()> {
    let mut act = Act::new(pitcrew, Change::Passing)?;
    act.variables.clear();
    for (version, is_built) in [("1.0.0", true), ("1.0.0", false), ("1.0.1", true)] {
        launcher::write(&act.action_folder(), pitcrew, version)?;
        let run = act.run()?;
        run.expect_verdict("PASSED", &act.shop.head)?;
        let claim = if is_built { "new source is built" } else { "the cached program is used" };
        run.expect(run.log().contains("Compiling") == is_built, claim)?;
        // The next run gets a new machine.
        fs::remove_dir_all(act.shop.project.beside("home/.cache/act/tool_cache"))?;
    }
    Ok(())
}
