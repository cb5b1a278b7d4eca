use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use async_trait::async_trait;
use pitcrew_editors::Action;
use pitcrew_sandbox::Access;
use tokio::sync::mpsc::UnboundedSender;

use crate::Error;

/// Where a task is carried out, and who says what may be done there.
#[async_trait]
pub trait Environment: Send + Sync {
    /// The folder.
    fn folder(&self) -> &Path;

    /// The pitcrew program, for the hook.
    fn pitcrew(&self) -> &Path;

    /// Says why `action` may not be taken from `folder`.
    fn judge(&self, action: &Action, folder: &Path) -> Result<(), String>;

    /// Writes a file for a model that has no tools, or says why that is not allowed.
    fn write(&self, path: &str, content: &str) -> Result<(), String>;

    /// Tells whoever waits what is being done.
    fn progress(&self, line: &str);

    /// Runs a program confined, and gives its exit code unless it was stopped. Dropping the future ends it.
    async fn execute(&self, launch: Launch) -> Result<Option<i32>, Error>;
}

/// One run of a coding program.
#[derive(Debug)]
#[non_exhaustive]
pub struct Launch {
    /// The runner's name.
    pub name: &'static str,
    /// The bash command line.
    pub line: String,
    /// What it needs besides the folder.
    pub access: Access,
    /// Takes each line that it prints.
    pub lines: UnboundedSender<String>,
    /// Ends it when set.
    pub stop: Arc<AtomicBool>,
}
