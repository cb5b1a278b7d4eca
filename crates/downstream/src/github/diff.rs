//! A pull request's diff: in one piece, or file by file where GitHub finds that too large.

use pitcrew_agent_core::RepoPath;
use serde::Deserialize;

use super::GitHub;
use crate::Error;
use crate::forge::Patch;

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
            Ok(diff) => Ok(format!("\n{diff}").split("\ndiff --git ").filter_map(patch).collect()),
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

/// One file's section of git's output, after `diff --git`.
fn patch(section: &str) -> Option<Patch> {
    let (header, hunks) =
        section.split_at(section.find("\n@@ ").map_or(section.len(), |end| end + 1));
    let field = |name: &str| header.lines().find_map(|line| line.strip_prefix(name));
    // A binary or empty file is named only in the first line, where both names are the same.
    let first = header.lines().next()?;
    let same = first.get(..first.len() / 2);
    let name = |moved: &str, marked: &str| match field(moved) {
        Some(name) => RepoPath::new(unquoted(name)),
        None => RepoPath::new(unquoted(field(marked).or(same)?).split_once('/')?.1),
    };
    let from = name("rename from ", "--- ")
        .filter(|_| field("new file mode").is_none() && field("--- /dev/null").is_none());
    let to = name("rename to ", "+++ ")
        .filter(|_| field("deleted file mode").is_none() && field("+++ /dev/null").is_none());
    Some(Patch { from, to, hunks: Some(hunks.to_owned()) })
}

/// Git quotes a name with unusual bytes in it, and writes those in octal.
fn unquoted(name: &str) -> String {
    let name = name.trim_end_matches(['\t', '\r']);
    let Some(quoted) = name.strip_prefix('"').and_then(|name| name.strip_suffix('"')) else {
        return name.to_owned();
    };
    let mut bytes = Vec::new();
    let mut rest = quoted.as_bytes();
    while let [first, tail @ ..] = rest {
        let byte;
        (byte, rest) = match (first, tail) {
            (b'\\', [a @ b'0'..=b'3', b @ b'0'..=b'7', c @ b'0'..=b'7', tail @ ..]) => {
                ((a - b'0') << 6 | (b - b'0') << 3 | (c - b'0'), tail)
            }
            (b'\\', [escaped, tail @ ..]) => (*escaped, tail),
            _ => (*first, tail),
        };
        bytes.push(byte);
    }
    String::from_utf8_lossy(&bytes).into_owned()
}
