//! What a coder needs from its caller: a folder, a policy and a way to run programs.

use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use async_trait::async_trait;
use pitcrew_editors::Action;
use pitcrew_sandbox::Access;
use tokio::sync::mpsc::{self, UnboundedReceiver, UnboundedSender};

use crate::Error;

/// The place where a task is carried out. It decides what may be run and written there.
#[async_trait]
pub trait Environment: Send + Sync {
    /// The folder that the agent works in.
    fn folder(&self) -> &Path;

    /// The path of the pitcrew program, which a coding program calls as its hook.
    fn pitcrew(&self) -> &Path;

    /// Allows `action` in `folder`, or gives the reason for denying it.
    fn judge(&self, action: &Action, folder: &Path) -> Result<(), String>;

    /// Writes a file for a model that has no tools, or says why that is not allowed.
    fn write(&self, path: &str, content: &str) -> Result<(), String>;

    /// Reports one line of progress to whoever waits for the task.
    fn progress(&self, line: &str);

    /// Runs a program confined. Returns its exit code, or `None` if it was stopped. Dropping the
    /// future ends the program.
    async fn execute(&self, launch: Launch) -> Result<Option<i32>, Error>;
}

/// One run of a coding program.
#[derive(Debug)]
#[non_exhaustive]
pub struct Launch {
    /// The name of the coder.
    pub name: &'static str,
    /// The bash command line.
    pub line: String,
    /// What the program may use besides the working folder.
    pub access: Access,
    /// Receives each line that the program prints.
    pub lines: UnboundedSender<String>,
    /// The environment must end the program when this is set.
    pub stop: Arc<AtomicBool>,
}

impl Launch {
    /// A run of `line` for the coder `name`, and the receiver of the lines that it will print.
    pub fn new(
        name: &'static str,
        line: String,
        access: Access,
    ) -> (Self, UnboundedReceiver<String>) {
        let (lines, printed) = mpsc::unbounded_channel();
        (Self { name, line, access, lines, stop: Arc::default() }, printed)
    }
}
