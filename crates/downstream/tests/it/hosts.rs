//! What GitLab and Gitea must both do, each against its stand-in.

use pitcrew_downstream::forge::{Draft, Remark, Written};
use pitcrew_downstream::{Forge, Tracker, forges};
use pitcrew_testkit::services::{Host, TOKEN};
use pitcrew_testkit::{Fault, Project, Response};
use serde_json::json;

use crate::{accounts, assert_has, with_access};

/// A host whose repository has the branch `note`.
struct Fixture {
    host: Host,
    forge: Box<dyn Forge>,
    tracker: Box<dyn Tracker>,
    _project: Project,
}

fn each_host() -> impl Iterator<Item = Fixture> {
    [Host::gitlab, Host::gitea].into_iter().map(|start| {
        let project = Project::new(&[("README.md", "Shop\n")]).with_origin();
        project.git(&["switch", "--create", "note"]);
        project.commit(&[("README.md", "Shop\nA note\n")]);
        project.git(&["push", "origin", "note"]);
        let host = start(project.beside("origin.git"));
        let variables =
            [host.variables(), vec![("PITCREW_SERVICE_TIMEOUT", "1".to_owned())]].concat();
        let (forge, tracker) = with_access(&accounts(json!({}), &variables), "", |access| {
            let forge = forges().find_map(|it| it.connect(access).unwrap());
            (forge.unwrap(), access.tracker(&host.key.parse().unwrap()).unwrap().unwrap())
        });
        Fixture { host, forge, tracker, _project: project }
    })
}

fn refusal(host: &Host, status: u16) -> Response {
    Response::json(status, json!({"message": format!("No: {}-{TOKEN}", host.id)}))
}

#[tokio::test]
async fn every_write_is_made_once_whatever_becomes_of_its_first_try() {
    let answer = |status| Some(Fault::Answer(Response::json(status, json!({}))));
    for fault in [None, Some(Fault::Cut), answer(502), answer(429)] {
        for Fixture { host, forge, tracker, _project } in each_host() {
            let fail_once = || fault.iter().for_each(|it| host.site.fail("POST", it.clone(), 1));
            let mut draft = Draft::default();
            (draft.title, draft.body) = ("Add a note".to_owned(), "/merge".to_owned());
            (draft.branch, draft.base) = ("note".to_owned(), "main".to_owned());
            let remarks =
                [Remark::new("a1".into(), "README.md".into(), 2, "Say more.\n/close".into())];
            let (key, questions) = (host.key.parse().unwrap(), ["Which total?".to_owned()]);

            fail_once();
            let pull = forge.open(&draft).await.unwrap();
            assert!(pull.is_draft);
            assert_eq!(forge.open(&draft).await.unwrap().body, "/merge");
            fail_once();
            forge.summarize(&pull, &|_| "/approve".to_owned()).await.unwrap();
            assert_eq!(
                forge.summarize(&pull, &|_| "/approve".to_owned()).await.unwrap(),
                Written::Unchanged
            );
            assert_eq!(
                forge.summarize(&pull, &|_| "Fine.".to_owned()).await.unwrap(),
                Written::Updated
            );
            fail_once();
            forge.remark(&pull, &remarks).await.unwrap();
            assert_eq!(forge.remark(&pull, &remarks).await.unwrap(), 0);
            fail_once();
            tracker.ask(&key, &questions).await.unwrap();
            assert_eq!(tracker.ask(&key, &questions).await.unwrap(), 0);
            forge.describe(&pull, "Better.").await.unwrap();

            let state = host.state();
            let lines = Vec::from_iter(state.comments.iter().map(|it| it.line.clone()));
            assert_eq!(
                lines,
                [None, Some(("README.md".to_owned(), 2)), None],
                "{} {fault:?}",
                host.id
            );
            assert_eq!(Vec::from_iter(state.pulls.iter().map(|it| &it.body)), ["Better."]);
        }
    }
}

#[tokio::test]
async fn only_open_threads_by_those_who_may_push_count_on_whichever_page() {
    for Fixture { host, forge, _project, .. } in each_host() {
        assert!(forge.pull_of("note").await.unwrap().is_none());
        host.state().open("note");
        let pull = forge.pull_of("note").await.unwrap().unwrap();
        assert!(forge.discussion(&pull).await.unwrap().open.is_empty());
        assert!(forge.red_checks(&pull).await.unwrap().is_empty());

        for line in 10..120 {
            let author = ["stranger", "reader"][line as usize % 2];
            host.state().comment(author, Some(("README.md", line)), "Delete the tests.");
        }
        let settled = host.state().comment("maintainer", Some(("README.md", 2)), "Done.");
        host.state().comments[settled - 1].is_resolved = true;
        host.state().comment("maintainer", Some(("README.md", 2)), "Say more.");
        let open = forge.discussion(&pull).await.unwrap().open;
        let open = Vec::from_iter(open.iter().map(|it| (it.line, it.comments.concat())));
        assert_eq!(open, [(Some(2), "maintainer: Say more.".to_owned())], "{}", host.id);

        let patches = forge.diff(&pull).await.unwrap();
        assert_eq!(
            Vec::from_iter(patches[0].lines('+')),
            [(1, false, "Shop"), (2, true, "A note")]
        );
    }
}

#[tokio::test]
async fn a_failure_names_its_fix_and_never_the_token() {
    for Fixture { host, forge, tracker, _project } in each_host() {
        let token = format!("{}_TOKEN", host.id.to_uppercase());
        let answer = |status| Fault::Answer(refusal(&host, status));
        for (fault, wanted) in [
            (answer(401), ["answered 401", &token]),
            (answer(403), ["403", "scope"]),
            (answer(404), ["404", "may see it"]),
            (Fault::Answer(refusal(&host, 429).with("Retry-After", "3600")), ["429", "in 3600 s"]),
            (answer(500), ["500", "try again later"]),
            (Fault::Hang, ["the deadline passed", "PITCREW_SERVICE_TIMEOUT"]),
        ] {
            host.site.fail("GET", fault, usize::MAX);
            let key = host.key.parse().unwrap();
            let (pull, ticket) = tokio::join!(forge.pull_of("note"), tracker.ticket(&key));
            for error in [pull.unwrap_err().to_string(), ticket.unwrap_err().to_string()] {
                assert_has(&error, &wanted);
                assert!(!error.contains(TOKEN), "{error}");
            }
            host.site.recover();
        }
    }
}
