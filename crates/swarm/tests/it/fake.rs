//! An [`Environment`] that follows a script in place of running a coding program.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Mutex, MutexGuard};
use std::time::Duration;

use async_trait::async_trait;
use pitcrew_editors::Action;
use pitcrew_sandbox::Access;
use pitcrew_swarm::{Environment, Error, Launch, Report, Task, coder, relay};
use serde_json::{Value, json};

use crate::{agent, config};

/// One thing that the scripted program does. After its last step it exits with 0.
pub(crate) enum Step {
    Print(Value),
    /// Sends this payload to the hook, and waits for the answer.
    Ask(Value),
    /// Writes this to stderr, and exits with this code.
    Fail(&'static str, i32),
    /// Waits until it is stopped.
    Hang,
}

/// It denies every command and path with the word `forbidden` in it.
pub(crate) struct Fake {
    script: Vec<Step>,
    folder: tempfile::TempDir,
    seen: Mutex<Seen>,
}

/// What the coder has done with a [`Fake`]. The run's temporary folder is written as `TEMP`.
#[derive(Default)]
pub(crate) struct Seen {
    /// The command line, with `PROGRAM` for the program.
    pub(crate) line: String,
    pub(crate) prelude: String,
    pub(crate) access: Access,
    /// The files that the program found in its temporary folder.
    pub(crate) files: BTreeMap<String, String>,
    pub(crate) hook_address: String,
    pub(crate) hook_answers: Vec<Value>,
    pub(crate) progress: Vec<String>,
    pub(crate) written: Vec<(String, String)>,
    pub(crate) was_stopped: bool,
}

impl Fake {
    pub(crate) fn new(script: impl IntoIterator<Item = Step>) -> Self {
        let folder = tempfile::tempdir().unwrap();
        Self { script: Vec::from_iter(script), folder, seen: Mutex::default() }
    }

    pub(crate) fn seen(&self) -> MutexGuard<'_, Seen> {
        self.seen.lock().unwrap()
    }

    /// Has an agent with these `fields` work here, with the usual config.
    pub(crate) async fn run(&self, fields: &str) -> Report {
        self.run_with(fields, json!({})).await.unwrap()
    }

    pub(crate) async fn run_with(&self, fields: &str, settings: Value) -> Result<Report, Error> {
        self.run_task(&Task::new(&agent(fields), "Go on.", &config(settings))).await
    }

    pub(crate) async fn run_task(&self, task: &Task<'_>) -> Result<Report, Error> {
        let coder = coder(&task.agent.runner).unwrap();
        coder.admit(task)?;
        coder.run(task, self).await
    }

    fn record(&self, launch: &Launch, temp: &Path) {
        let plain = |line: &str| {
            let words = shlex::split(line).unwrap().join(" ");
            let program = std::env::current_exe().unwrap();
            let words = words.replace(program.to_str().unwrap(), "PROGRAM");
            words.replace(temp.to_str().unwrap(), "TEMP").replace('\\', "/")
        };
        let mut seen = self.seen();
        seen.line = plain(&launch.line);
        seen.prelude = launch.access.prelude.lines().map(|line| plain(line) + "\n").collect();
        seen.access = launch.access.clone();
        seen.files.clear();
        for entry in ignore::WalkBuilder::new(temp).standard_filters(false).build().flatten() {
            let Ok(text) = fs::read_to_string(entry.path()) else { continue };
            if let Some((_, rest)) = text.split_once(" --run ") {
                seen.hook_address = rest.split(' ').next().unwrap().replace('\'', "");
            }
            let name = entry.path().strip_prefix(temp).unwrap().to_str().unwrap();
            seen.files.insert(name.replace('\\', "/"), text);
        }
    }
}

#[async_trait]
impl Environment for Fake {
    fn folder(&self) -> &Path {
        self.folder.path()
    }

    fn pitcrew(&self) -> &Path {
        Path::new("pitcrew")
    }

    fn judge(&self, action: &Action, _: &Path) -> Result<(), String> {
        if format!("{action:?}").contains("forbidden") { Err("Not here.".into()) } else { Ok(()) }
    }

    fn write(&self, path: &str, content: &str) -> Result<(), String> {
        self.judge(&Action::Write(vec![path.into()]), self.folder())?;
        self.seen().written.push((path.to_owned(), content.to_owned()));
        Ok(())
    }

    fn progress(&self, line: &str) {
        self.seen().progress.push(line.to_owned());
    }

    async fn execute(&self, launch: Launch) -> Result<Option<i32>, Error> {
        let temp = &launch.access.writable[0];
        self.record(&launch, temp);
        for step in &self.script {
            match step {
                Step::Print(event) => launch.lines.send(event.to_string()).unwrap(),
                Step::Ask(payload) => {
                    let address = self.seen().hook_address.clone();
                    let payload = payload.to_string();
                    let ask = move || relay(&address, payload.as_bytes());
                    let answer = tokio::task::spawn_blocking(ask).await.unwrap()?;
                    self.seen().hook_answers.push(answer.parse().unwrap());
                }
                Step::Fail(stderr, code) => {
                    fs::write(temp.join("stderr"), stderr)?;
                    return Ok(Some(*code));
                }
                Step::Hang => {
                    while !launch.stop.load(Relaxed) {
                        tokio::time::sleep(Duration::from_millis(5)).await;
                    }
                    self.seen().was_stopped = true;
                    return Ok(None);
                }
            }
        }
        Ok(Some(0))
    }
}

/// The step in which a program asks whether it may run `command`.
pub(crate) fn ask_to_run(command: &str) -> Step {
    Step::Ask(json!({"tool_name": "Bash", "tool_input": {"command": command}}))
}
