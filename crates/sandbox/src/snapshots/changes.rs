use gix::ObjectId;
use pitcrew_agent_core::{ChangeSet, FileChange, RepoPath};

use super::Snapshots;
use crate::Error;

const MAX_FILES: usize = 5000;
const MAX_TOTAL_BYTES: usize = 256 << 20;

impl Snapshots {
    /// What differs from one snapshot to another.
    pub fn changes(&self, from: &str, to: &str) -> Result<ChangeSet, Error> {
        self.open(from)?;
        let listed =
            self.git.run(&self.tree, &["diff-tree", "-r", "-z", "--raw", "-M", from, to])?;
        let (mut fields, mut changes, mut bytes) = (listed.split('\0'), ChangeSet::new(), 0);
        while let Some([_, mode, old, new, status]) = fields
            .next()
            .and_then(|it| <[&str; 5]>::try_from(it.split(' ').collect::<Vec<_>>()).ok())
        {
            let mut path = || {
                fields
                    .next()
                    .and_then(printable)
                    .ok_or_else(|| Error::unreadable("git's diff is cut short"))
            };
            let moved_from = status.starts_with('R').then(&mut path).transpose()?;
            let texts = [old, new].map(|id| {
                ObjectId::from_hex(id.as_bytes())
                    .ok()
                    .filter(|id| !id.is_null())
                    .map(|id| self.text(id))
            });
            let is_unread = texts[1] == Some(None) && mode != "160000";
            let [before, after] = texts.map(|text| text.map(Option::unwrap_or_default));

            let mut change = FileChange::new(path()?, before, after);
            (change.moved_from, change.id, change.is_unread) =
                (moved_from, format!("{mode} {new}"), is_unread);
            bytes += change.old_text().len() + change.new_text().len();
            changes.push(change);
            if changes.len() > MAX_FILES || bytes > MAX_TOTAL_BYTES {
                return Err(Error::ChangeTooLarge {
                    files: MAX_FILES,
                    mebibytes: MAX_TOTAL_BYTES >> 20,
                });
            }
        }
        Ok(changes)
    }

    fn text(&self, blob: ObjectId) -> Option<String> {
        Some(String::from_utf8_lossy(&self.blob(blob)?).into_owned())
    }
}

/// A file with a line break in its name is a change like any other.
fn printable(name: &str) -> Option<RepoPath> {
    RepoPath::new(name.replace(char::is_control, "\u{FFFD}"))
}
