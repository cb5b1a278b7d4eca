//! A pull request's diff: in one piece, or file by file where GitHub finds that too large.

use pitcrew_agent_core::RepoPath;
use serde::Deserialize;

use super::GitHub;
use crate::forge::Patch;
use crate::{Error, unified_diff};

const TOO_LARGE: u16 = 406;

#[derive(Deserialize)]
struct File {
    filename: String,
    status: String,
    previous_filename: Option<String>,
    patch: Option<String>,
    /// None are counted in a binary file.
    #[serde(default)]
    changes: usize,
}

impl GitHub {
    pub(super) async fn patches(&self, number: u64) -> Result<Vec<Patch>, Error> {
        let path = self.path(format!("pulls/{number}"));
        match self.api.text(&path, "application/vnd.github.v3.diff").await {
            Ok(diff) => Ok(unified_diff::patches(&diff)),
            Err(error) if error.status() == Some(TOO_LARGE) => Ok(self
                .api
                .list::<File>(&format!("{path}/files"), &[])
                .await?
                .into_iter()
                .map(Patch::from)
                .collect()),
            Err(error) => Err(error),
        }
    }
}

impl From<File> for Patch {
    fn from(File { filename, status, previous_filename, patch, changes }: File) -> Self {
        Self {
            from: RepoPath::new(previous_filename.as_ref().unwrap_or(&filename))
                .filter(|_| status != "added"),
            to: RepoPath::new(&filename).filter(|_| status != "removed"),
            hunks: patch.or((changes == 0).then(String::new)),
        }
    }
}
