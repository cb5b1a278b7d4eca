//! A host whose settings a test sets, and which runs commands unconfined.

use std::cell::RefCell;
use std::fs::{self, File};
use std::path::PathBuf;

use pitcrew_agent_core::RepoPath;
use pitcrew_checks::Patterns;
use pitcrew_matrix_loop::{ContractSettings, Host, HostError};
use pitcrew_sandbox::{Access, RunOutput, Sandbox};
use pitcrew_testkit::Project;

pub(crate) const BRIEFING: &str = "Prices are in whole cents.\n";

pub(crate) struct FakeHost {
    pub(crate) project: Project,
    pub(crate) settings: ContractSettings,
    pub(crate) ci_paths: Vec<String>,
    pub(crate) is_trusting: bool,
    /// A shell line that stands in for the pre-commit hook.
    pub(crate) hook: &'static str,
    /// Each line that has been run.
    pub(crate) lines: RefCell<Vec<String>>,
}

impl FakeHost {
    pub(crate) fn new(project: Project) -> Self {
        Self {
            project,
            settings: ContractSettings::default(),
            ci_paths: vec![".github/workflows/".to_owned()],
            is_trusting: true,
            hook: "true",
            lines: RefCell::default(),
        }
    }
}

impl Host for FakeHost {
    /// The goal is about each of its words that has a slash.
    fn terms(&self, goal: &str) -> Result<ContractSettings, HostError> {
        let mut settings = self.settings.clone();
        let paths = goal.split_whitespace().filter(|word| word.contains('/'));
        settings.named = paths.filter_map(RepoPath::new).collect();
        Ok(settings)
    }

    fn briefing(&self, _: &str, room: Option<usize>) -> Result<String, HostError> {
        Ok(BRIEFING.repeat(room.map_or(200, |room| room / BRIEFING.len())))
    }

    fn ci_paths(&self) -> Vec<String> {
        self.ci_paths.clone()
    }

    fn patterns(&self) -> Result<Patterns, HostError> {
        Ok(Patterns::default())
    }

    fn trusts(&self, _: &str) -> Result<bool, HostError> {
        Ok(self.is_trusting)
    }

    fn set_up(&self) -> Result<Option<String>, HostError> {
        Ok(None)
    }

    fn scratch(&self) -> Result<PathBuf, HostError> {
        Ok(self.project.beside("scratch"))
    }

    fn run(
        &self,
        line: &str,
        place: &Sandbox,
        access: Access,
    ) -> Result<(RunOutput, PathBuf), HostError> {
        self.lines.borrow_mut().push(line.to_owned());
        let log = self.project.beside(&format!("{}.log", self.lines.borrow().len()));
        let file = File::create(&log)?;
        let mut bash = self.project.command("bash");
        bash.args(["-c", &format!("{}\n{line}", access.prelude)]).current_dir(&place.path);
        let status = bash.stdout(file.try_clone()?).stderr(file).status()?;
        Ok((RunOutput::new(status.code(), &fs::read_to_string(&log)?), log))
    }

    fn commit(&self, message: &str) -> Result<(), HostError> {
        self.project.git(&["-C", "../sandbox-SHOP-1", "commit", "--message", message]);
        Ok(())
    }

    fn run_pre_commit(&self) -> Result<Vec<String>, HostError> {
        let mut sh = self.project.command("sh");
        sh.args(["-c", self.hook]).current_dir(self.project.beside("sandbox-SHOP-1"));
        if sh.status()?.success() { Ok(Vec::new()) } else { Err("the hook failed".into()) }
    }
}
