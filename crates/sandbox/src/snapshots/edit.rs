//! Makes a new snapshot by editing another, without touching any file.

use gix::ObjectId;
use gix::object::tree::EntryKind;

use super::Snapshots;
use crate::Error;

/// What is to become of one path in a snapshot.
#[derive(Debug)]
#[non_exhaustive]
pub enum Edit<'a> {
    /// The path is removed.
    Remove,
    /// The file gets this content.
    Write(Vec<u8>),
    /// The path becomes what it is in this other snapshot, or is removed if that lacks it.
    From(&'a str),
}

impl Snapshots {
    /// The snapshot that `edits` make of this one. No file is touched.
    pub fn edited<'a>(
        &self,
        snapshot: &str,
        edits: impl IntoIterator<Item = (&'a str, Edit<'a>)>,
    ) -> Result<String, Error> {
        let tree = self.open(snapshot)?;
        let mut is_edited = false;
        let mut editor = tree.edit().map_err(Error::unreadable)?;
        for (path, edit) in edits {
            let old = entry(&tree, path)?;
            let new = match edit {
                Edit::Remove => None,
                Edit::From(other) => entry(&self.open(other)?, path)?,
                Edit::Write(content) => {
                    let id = self.repository.write_blob(content).map_err(Error::unwritable)?;
                    Some((old.map_or(EntryKind::Blob, |(kind, _)| kind), id.detach()))
                }
            };
            match new {
                _ if new == old => continue,
                Some((kind, id)) => editor.upsert(path, kind, id),
                None => editor.remove(path),
            }
            .map_err(Error::unreadable)?;
            is_edited = true;
        }
        let id = if is_edited { editor.write().map_err(Error::unwritable)? } else { tree.id() };
        Ok(id.to_string())
    }
}

fn entry(tree: &gix::Tree<'_>, path: &str) -> Result<Option<(EntryKind, ObjectId)>, Error> {
    let entry = tree.lookup_entry_by_path(path).map_err(Error::unreadable)?;
    Ok(entry.map(|entry| (entry.mode().kind(), entry.object_id())))
}
