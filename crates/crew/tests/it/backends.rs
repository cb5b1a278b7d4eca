//! A forge, a tracker and an audit sink that are written outside pitcrew, from its public items alone.

use std::sync::{Arc, Mutex};

use async_trait::async_trait;
use pitcrew_agent_core::{Document, RepoPath, Ticket, TicketKey};
use pitcrew_audit::{AuditSink, Event};
use pitcrew_crew::{AgentKind, Backends, Crew, WorkRequest};
use pitcrew_downstream::forge::{
    Compose, Discussion, Draft, Patch, Pull, RedCheck, Remark, Thread, Written,
};
use pitcrew_downstream::{
    Background, Error, Forge, ForgeConnector, ForgeFacts, Passage, ServiceAccess, Tracker,
    TrackerConnector,
};
use pitcrew_testkit::Project;

use crate::{READY, shop};

const FACTS: ForgeFacts = {
    let mut facts = ForgeFacts::PLAIN;
    facts.pull_ref = "refs/changes/{number}";
    facts.ci_paths = &["pipelines/"];
    facts
};

/// One service that is a forge, a tracker and an audit sink.
#[derive(Clone, Default)]
struct Fake {
    pull: Option<Pull>,
    /// What has been posted or recorded, a line each.
    written: Arc<Mutex<Vec<String>>>,
}

impl Fake {
    fn write(&self, line: String) {
        self.written.lock().unwrap().push(line);
    }

    fn has(&self, start: &str) -> bool {
        self.written.lock().unwrap().iter().any(|line| line.starts_with(start))
    }

    fn open(&self, project: &Project) -> pitcrew_crew::Project {
        let sink = self.clone();
        let backends = Backends::default()
            .with_forges([self.clone()])
            .with_trackers([self.clone()])
            .with_audit(move |_| sink.clone());
        let crew = Crew::new(Some(project.beside("home")), Some(project.path()));
        crew.with_backends(backends).open(None).unwrap()
    }
}

impl AuditSink for Fake {
    fn record(&self, event: Event) {
        self.write(format!("{} {}", event.kind, event.name));
    }
}

impl TrackerConnector for Fake {
    fn may_have(&self, key: &TicketKey) -> bool {
        key.as_str().starts_with("FAKE-")
    }

    fn connect(&self, _: &ServiceAccess<'_>) -> Result<Option<Box<dyn Tracker>>, Error> {
        Ok(Some(Box::new(self.clone())))
    }
}

#[async_trait]
impl Tracker for Fake {
    async fn ticket(&self, key: &TicketKey) -> Result<Ticket, Error> {
        if key.as_str() != "FAKE-1" {
            return Err(Error::unanswered("Fake", "GET ticket", "it is down", "Try again."));
        }
        let mut ticket = Ticket::new(key.clone(), "Round totals", Document::from_markdown(READY));
        ticket.is_online = true;
        Ok(ticket)
    }

    async fn background(&self, _: &Ticket) -> Background {
        let mut background = Background::default();
        background.comments.push(Passage::new("owner", Document::from_markdown("Round half up.")));
        background
    }
}

impl ForgeConnector for Fake {
    fn facts(&self) -> &ForgeFacts {
        &FACTS
    }

    fn connect(&self, _: &ServiceAccess<'_>) -> Result<Option<Box<dyn Forge>>, Error> {
        Ok(Some(Box::new(self.clone())))
    }
}

#[async_trait]
impl Forge for Fake {
    async fn pull_of(&self, branch: &str) -> Result<Option<Pull>, Error> {
        Ok(self.pull.clone().filter(|pull| pull.branch == branch))
    }

    async fn pull_naming(&self, _: &TicketKey) -> Result<Option<Pull>, Error> {
        Ok(None)
    }

    async fn pull(&self, _: u64) -> Result<Pull, Error> {
        Ok(self.pull.clone().unwrap())
    }

    async fn diff(&self, _: &Pull) -> Result<Vec<Patch>, Error> {
        let hunks = "@@ -1 +1,2 @@\n fn total() {}\n+// TODO\n".to_owned();
        Ok(vec![Patch::new(
            RepoPath::new("src/cart.rs"),
            RepoPath::new("src/cart.rs"),
            Some(hunks),
        )])
    }

    async fn discussion(&self, _: &Pull) -> Result<Discussion, Error> {
        let mut thread = Thread::default();
        thread.comments.push("owner: Name it better.".to_owned());
        let mut discussion = Discussion::default();
        discussion.open.push(thread);
        Ok(discussion)
    }

    async fn red_checks(&self, _: &Pull) -> Result<Vec<RedCheck>, Error> {
        Ok(vec![RedCheck::new("lint", "one warning")])
    }

    async fn remark(&self, _: &Pull, remarks: &[Remark]) -> Result<usize, Error> {
        remarks.iter().for_each(|it| self.write(format!("remark {}:{}", it.path, it.line)));
        Ok(remarks.len())
    }

    async fn summarize(&self, _: &Pull, compose: Compose<'_>) -> Result<Written, Error> {
        self.write(format!("summary {}", compose(None)));
        Ok(Written::Created)
    }

    async fn open(&self, draft: &Draft) -> Result<Pull, Error> {
        Ok(Pull::new(1, &draft.branch, &draft.base))
    }

    async fn describe(&self, _: &Pull, body: &str) -> Result<(), Error> {
        self.write(format!("description {body}"));
        Ok(())
    }
}

fn request(key: &str) -> WorkRequest {
    let mut request = WorkRequest::default();
    request.ticket = Some(key.to_owned());
    request
}

#[tokio::test]
async fn a_ticket_is_planned_by_the_facts_of_the_given_backends() {
    let project = shop(&[]);
    let fake = Fake::default();
    let outcome = fake.open(&project).work(request("FAKE-1")).await.unwrap();

    assert_eq!(outcome.route.agent, AgentKind::Developer);
    let plan = std::fs::read_to_string(outcome.plan_path.unwrap()).unwrap();
    assert!(plan.contains("Round half up.") && plan.contains("pipelines/"), "{plan}");
    assert!(plan.contains(".github/workflows/"), "{plan}");
    assert!(fake.has("step plan"));
    assert!(!project.path().join(".git/pitcrew/audit.jsonl").exists());
}

#[tokio::test]
async fn a_tracker_is_asked_only_for_its_own_keys() {
    let project = shop(&[]);
    let opened = Fake::default().open(&project);
    for (key, wanted) in
        [("FAKE-2", "Fake gave no usable answer"), ("OTHER-7", "there is no ticket")]
    {
        let error = opened.work(request(key)).await.unwrap_err().to_string();
        assert!(error.contains(wanted), "{error}");
    }
}

#[tokio::test]
async fn a_pull_request_is_fetched_from_the_ref_that_its_forge_names() {
    let project = shop(&[]).with_origin();
    let git = |arguments: &[&str]| project.git(&[&["-C", "../theirs"], arguments].concat());
    let identity = ["--config=user.name=Test", "--config=user.email=test@example.com"];
    project.git(&[&["clone", "../origin.git", "../theirs"][..], &identity].concat());
    project.write("../theirs/src/cart.rs", "fn total() {}\n// TODO\n");
    git(&["commit", "--all", "--message=Add a note"]);
    git(&["push", "origin", "HEAD:refs/changes/7"]);
    let mut pull = Pull::new(7, "note", git(&["branch", "--show-current"]).trim());
    pull.head = git(&["rev-parse", "HEAD"]).trim().to_owned();
    pull.base_commit = git(&["rev-parse", "HEAD^"]).trim().to_owned();
    let fake = Fake { pull: Some(pull), ..Fake::default() };

    let mut request = WorkRequest::default();
    request.pr = Some(7);
    request.post = true;
    let review = serde_json::json!(fake.open(&project).review(request).await.unwrap());

    assert_eq!(review["gaps"], serde_json::json!([]));
    assert_eq!(review["fixes"]["checks"][0]["name"], "lint");
    assert_eq!(review["fixes"]["threads"][0]["comments"][0], "owner: Name it better.");
    assert!(fake.has("remark src/cart.rs:2") && fake.has("summary "));
}
