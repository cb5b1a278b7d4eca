//! A project with a loop, and the steps of that loop with their replies as JSON.

use std::fmt::Debug;
use std::fs;
use std::path::PathBuf;

use pitcrew_agent_core::{Criterion, CriterionId};
use pitcrew_matrix_loop::{
    AllowRequest, BuildLoop, CheckRequest, CommitRequest, Error, Host, LoopLocation, PromptRequest,
    RepairRequest, TicketSandbox,
};
use pitcrew_sandbox::{Git, Layout, Repo, Sandbox, Sandboxes, Snapshots, Worktrees};
use pitcrew_testkit::Project;
use serde_json::{Value, json};

use crate::host::FakeHost;

pub(crate) const GOAL: &str = "Count the total in src/cart.rs";
pub(crate) const BLUEPRINT: &str = "MATRIX_BLUEPRINT.yaml";
pub(crate) const IDEA: &str = "Create a simple Hello World website";
pub(crate) const PAGE: &str = "frontend/index.html";
pub(crate) const HELLO: &str = "<h1>Hello Matrix</h1>\n";

/// A project whose `make test` runs the scripts in `tests/`, which is quicker than a compiler.
pub(crate) const SCRIPTED: &[(&str, &str)] = &[
    ("Makefile", "test:\n\t@for test in tests/*.sh; do sh $$test || exit; done\n"),
    ("src/cart.rs", "pub fn total() -> u64 {\n    0\n}\n"),
    ("tests/cart.sh", "grep -q 'fn total' src/cart.rs || { echo 'FAILED: no total'; exit 1; }\n"),
];
pub(crate) const EDITED: &str = "pub fn total() -> u64 {\n    1\n}\n";

/// A host, and the folder that the coder works in.
pub(crate) struct Session {
    pub(crate) host: FakeHost,
    pub(crate) folder: PathBuf,
    sandbox: Option<Sandbox>,
}

impl Session {
    pub(crate) fn new(project: Project) -> Self {
        Self { folder: project.path(), host: FakeHost::new(project), sandbox: None }
    }

    pub(crate) fn planned(project: Project, goal: &str) -> Self {
        let session = Self::new(project);
        session.open().plan(goal).unwrap();
        session
    }

    pub(crate) fn scripted(files: &[(&str, &str)]) -> Self {
        Self::planned(Project::new(&[SCRIPTED, files].concat()), GOAL)
    }

    /// The bundle of the idea, committed, with one batch planned.
    pub(crate) fn hello(files: &[(&str, &str)]) -> Self {
        let session = Self::new(Project::new(files));
        session.open().init(IDEA, None, None).unwrap();
        session.host.project.commit(&[]);
        session.open().plan("Add the Hello World page").unwrap();
        session
    }

    /// The same, with the page written.
    pub(crate) fn with_page() -> Self {
        let session = Self::hello(&[]);
        session.write(PAGE, HELLO);
        session
    }

    /// The ticket SHOP-1, planned in a sandbox of its own.
    pub(crate) fn on_ticket(project: Project, texts: &[&str]) -> Self {
        let worktrees = Worktrees::new(Git::new(&Repo::discover(&project.path()).unwrap()));
        let sandbox =
            worktrees.open(&"SHOP-1".parse().unwrap(), &Layout::default()).unwrap().sandbox;
        let session =
            Self { folder: sandbox.path.clone(), sandbox: Some(sandbox), ..Self::new(project) };
        session.plan_ticket(texts);
        session
    }

    pub(crate) fn plan_ticket(&self, texts: &[&str]) {
        let settings = self.host.terms(GOAL).unwrap();
        self.open().plan_ticket("Count the total", criteria(texts), settings).unwrap();
    }

    pub(crate) fn location(&self) -> LoopLocation {
        let repo = Repo::discover(&self.host.project.path()).unwrap();
        let tree = self.sandbox.as_ref().map_or_else(|| repo.checkout().clone(), Sandbox::tree);
        let ticket =
            self.sandbox.clone().map(|it| TicketSandbox::new("SHOP-1".parse().unwrap(), it));
        LoopLocation::new(Snapshots::new(Git::new(&repo), tree).unwrap(), self.state(), ticket)
    }

    pub(crate) fn state(&self) -> PathBuf {
        self.host.project.beside("state")
    }

    /// Each step opens the loop anew, so all that it knows must have been stored.
    pub(crate) fn open(&self) -> BuildLoop<'_> {
        BuildLoop::open(self.location(), &self.host).unwrap()
    }

    pub(crate) fn prompt(&self, coder: &str) -> Value {
        let mut request = PromptRequest::default();
        request.coder = Some(coder.to_owned());
        json!(self.open().prompt(&request).unwrap())
    }

    pub(crate) fn check(&self) -> Value {
        json!(self.open().check(&CheckRequest::default()).unwrap())
    }

    /// Checks with `listed` as the coder's list, and insists on the status and on exactly these
    /// rules.
    #[track_caller]
    pub(crate) fn expect(&self, listed: &[&str], status: &str, rules: &[&str]) -> Value {
        let mut request = CheckRequest::default();
        request.changed_files = strings(listed);
        let verdict = json!(self.open().check(&request).unwrap());
        let mut found = each(&verdict["issues"], "rule");
        found.dedup();
        assert_eq!((text(&verdict["status"]), &found[..]), (status, rules), "{verdict:#}");
        if status != "passed" {
            self.commit_is_refused("nothing was committed");
        }
        verdict
    }

    pub(crate) fn repair(&self) -> Value {
        self.restore(&[])
    }

    pub(crate) fn restore(&self, files: &[&str]) -> Value {
        let mut request = RepairRequest::default();
        request.restore = strings(files);
        json!(self.open().repair(&request).unwrap())
    }

    pub(crate) fn allow(&self, targets: &[&str]) -> Value {
        let mut request = AllowRequest::default();
        request.targets = strings(targets);
        json!(self.open().allow(&request).unwrap())
    }

    #[track_caller]
    pub(crate) fn commit(&self) -> Value {
        json!(self.open().commit(&CommitRequest::default()).unwrap())
    }

    #[track_caller]
    pub(crate) fn commit_is_refused(&self, cause: &str) {
        assert_refused(self.open().commit(&CommitRequest::default()), cause);
    }

    /// Runs git in the coder's folder.
    pub(crate) fn git(&self, arguments: &[&str]) -> String {
        self.host.project.git(&[&["-C", self.folder.to_str().unwrap()], arguments].concat())
    }

    pub(crate) fn write(&self, name: &str, content: &str) {
        let path = self.folder.join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
    }

    pub(crate) fn read(&self, name: &str) -> String {
        fs::read_to_string(self.folder.join(name)).unwrap()
    }

    pub(crate) fn append(&self, name: &str, more: &str) {
        self.write(name, &(self.read(name) + more));
    }

    pub(crate) fn remove(&self, name: &str) {
        fs::remove_file(self.folder.join(name)).unwrap();
    }

    pub(crate) fn records(&self) -> usize {
        self.folder.join(".matrix/commits").read_dir().map_or(0, Iterator::count)
    }
}

#[track_caller]
pub(crate) fn assert_refused(result: Result<impl Debug, Error>, cause: &str) {
    let message = result.unwrap_err().to_string();
    assert!(message.contains(cause), "{message}");
}

pub(crate) fn criteria(texts: &[&str]) -> Vec<Criterion> {
    (1..).zip(texts).map(|(number, text)| Criterion::new(CriterionId(number), *text)).collect()
}

pub(crate) fn strings(texts: &[&str]) -> Vec<String> {
    texts.iter().map(|it| (*it).to_owned()).collect()
}

/// The text of `field` in each entry of `list`.
pub(crate) fn each<'a>(list: &'a Value, field: &str) -> Vec<&'a str> {
    list.as_array().into_iter().flatten().map(|it| text(&it[field])).collect()
}

pub(crate) fn states(verdict: &Value) -> Vec<&str> {
    each(&verdict["evidence"], "state")
}

#[track_caller]
pub(crate) fn text(value: &Value) -> &str {
    value.as_str().unwrap()
}
