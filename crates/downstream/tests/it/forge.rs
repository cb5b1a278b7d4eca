//! Finding a project's forge, and working with its pull requests.

use pitcrew_downstream::forge::{Draft, Label, Remark, Written};
use pitcrew_downstream::{Accounts, Forge, forges};
use pitcrew_testkit::services::{GitHub, Hub, TOKEN};
use pitcrew_testkit::{Fault, Project, Response};
use serde_json::json;

use crate::{accounts, assert_has, with_access};

fn connect(accounts: &Accounts, remote: &str) -> Option<Box<dyn Forge>> {
    with_access(accounts, remote, |access| forges().find_map(|it| it.connect(access).unwrap()))
}

/// A project with the branch `note` on its remote, and the stand-in that hosts it.
fn hosted() -> (Project, GitHub) {
    let project = Project::new(&[("README.md", "Shop\n")]).with_origin();
    project.git(&["switch", "--create", "note"]);
    project.write("README.md", "Shop\nA note\n");
    project.git(&["commit", "--all", "--message=Add a note"]);
    project.git(&["push", "origin", "note"]);
    let github = GitHub::start(project.beside("origin.git"));
    (project, github)
}

/// Connecting sends no request, so nothing here reaches the public site.
#[test]
fn a_token_alone_is_for_a_remote_on_the_public_site() {
    let accounts = accounts(json!({}), &[("GITHUB_TOKEN", TOKEN.to_owned())]);
    for (remote, is_there) in [
        ("https://github.com/acme/shop.git", true),
        ("https://user:secret@GitHub.com/acme/shop/", true),
        ("git@github.com:acme/shop.git", true),
        ("ssh://git@ssh.github.com:443/acme/shop", true),
        ("github-work:acme/shop", true),
        ("git@example.com:acme/shop.git", false),
        ("https://github.com.example.com/acme/shop", false),
        ("https://github.com/acme/shop/more", false),
        ("/srv/shop.git", false),
    ] {
        assert_eq!(connect(&accounts, remote).is_some(), is_there, "{remote}");
    }
}

#[tokio::test]
async fn doing_a_write_again_adds_nothing() {
    let (_project, github) = hosted();
    let forge = connect(&accounts(json!({}), &github.variables()), "").unwrap();
    let mut draft = Draft::default();
    draft.title = "Add a note".to_owned();
    draft.branch = "note".to_owned();
    draft.base = "main".to_owned();
    let remarks = [Remark::new("a1".into(), "README.md".into(), 2, "Say more.".into())];

    let pull = forge.open(&draft).await.unwrap();
    assert_eq!(forge.open(&draft).await.unwrap().number, pull.number);
    for (written, posted) in [(Written::Created, 1), (Written::Unchanged, 0)] {
        assert_eq!(forge.summarize(&pull, &|_| "Fine.".to_owned()).await.unwrap(), written);
        assert_eq!(forge.remark(&pull, &remarks).await.unwrap(), posted);
    }
    let patches = forge.diff(&pull).await.unwrap();
    assert_eq!(Vec::from_iter(patches[0].lines('+')), [(1, false, "Shop"), (2, true, "A note")]);
}

#[tokio::test]
async fn a_kept_comment_is_edited_in_place_and_is_never_somebody_elses() {
    for is_workflow_token in [true, false] {
        let (_project, github) = hosted();
        let forge = connect(&accounts(json!({}), &github.variables()), "").unwrap();
        let forged = "<!-- pitcrew:verify -->\nPassed";
        let others = ["stranger", "maintainer", "echo[bot]"].into_iter().zip(1..);
        github.hub().comments.extend(others.map(|(author, id)| Hub::comment(id, author, forged)));
        github.hub().is_workflow_token = is_workflow_token;

        let long = "| é |\n".repeat(20_000);
        for (text, written) in [
            (long.as_str(), Written::Created),
            (&long, Written::Unchanged),
            ("Blocked", Written::Updated),
        ] {
            assert_eq!(forge.keep_comment(1, "verify", text).await.unwrap(), written);
        }
        assert_eq!(forge.keep_comment(1, "other", "More").await.unwrap(), Written::Created);
        let bodies = Vec::from_iter(github.hub().comments.iter().map(|it| it["body"].clone()));
        assert_eq!(bodies[..4], [forged, forged, forged, "<!-- pitcrew:verify -->\nBlocked"]);
    }
}

#[tokio::test]
async fn a_label_is_by_whoever_set_it_last() {
    let (_project, github) = hosted();
    let forge = connect(&accounts(json!({}), &github.variables()), "").unwrap();
    github.hub().events = vec![json!({"event": "subscribed", "actor": null}); 150];
    for (actor, event, name) in [
        ("maintainer", "labeled", "again"),
        ("reader", "unlabeled", "again"),
        ("reader", "labeled", "again"),
        ("labeler[bot]", "labeled", "automatic"),
        ("maintainer", "labeled", "gone"),
        ("maintainer", "unlabeled", "gone"),
        ("maintainer", "labeled", "kept"),
    ] {
        github.hub().label(actor, event, name);
    }
    let wanted = [
        Label::new("again", "reader", false),
        Label::new("automatic", "labeler[bot]", false),
        Label::new("kept", "maintainer", true),
    ];
    assert_eq!(forge.labels(1).await.unwrap(), wanted);

    github.site.fail("permission", Fault::Answer(Response::json(403, json!({}))), usize::MAX);
    assert_eq!(forge.labels(1).await.unwrap_err().status(), Some(403));
}

#[tokio::test]
async fn a_refusal_names_its_fix_and_never_the_token() {
    let (_project, github) = hosted();
    let forge = connect(&accounts(json!({}), &github.variables()), "").unwrap();
    let refusal =
        |status| Response::json(status, json!({"message": format!("No: github-{TOKEN}")}));
    for (answer, wanted) in [
        (refusal(401), ["GitHub answered 401", "Set a valid GITHUB_TOKEN"]),
        (refusal(403), ["403", "the permission"]),
        (refusal(404), ["404", "may see it"]),
        (refusal(429).with("Retry-After", "3600"), ["429", "try again in 3600 s"]),
        (Response::text(200, "text/html", "<html>Log in"), ["a web page", "GITHUB_API_URL"]),
    ] {
        github.site.fail("GET", Fault::Answer(answer), usize::MAX);
        let error = forge.pull_of("note").await.unwrap_err().to_string();
        assert_has(&error, &wanted);
        assert!(!error.contains(TOKEN), "{error}");
        github.site.recover();
    }
}
