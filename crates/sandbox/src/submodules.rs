//! A new worktree has an empty folder for each submodule. This fills them, and keeps them current.
//!
//! A submodule that the user's checkout has is cloned from there, which needs no network. Each
//! sandbox has a clone of its own, in the worktree's git folder.

use std::path::Path;

use gix::ObjectId;

use crate::refs::store;
use crate::tree::pointer;
use crate::{Error, Git, Tree};

pub(crate) const LIST: &str = ".gitmodules";

/// An entry of an index that stands for another repository.
pub(crate) struct Submodule {
    pub(crate) path: String,
    pub(crate) commit: ObjectId,
}

/// Checks out the submodules of one working tree.
pub(crate) struct SubmoduleCheckout<'a> {
    pub(crate) git: &'a Git,
    /// Whether the addresses in `.gitmodules` are the same as on the base. An address that a coder
    /// wrote is never fetched.
    pub(crate) trusts_list: bool,
    /// Whether the submodule at a path may be moved away from a commit.
    pub(crate) is_outdated: &'a dyn Fn(&str, ObjectId) -> bool,
}

impl Submodule {
    /// The submodules in the index of `tree`.
    pub(crate) fn all_in(tree: &Tree) -> Result<Vec<Self>, Error> {
        if !tree.path.join(LIST).is_file() {
            return Ok(Vec::new());
        }
        let index = tree.open()?.index_or_empty().map_err(Error::unreadable)?;
        Ok(Self::of_index(&index))
    }

    pub(crate) fn of_index(index: &gix::index::File) -> Vec<Self> {
        let links = index.entries().iter().filter(|entry| entry.mode.is_submodule());
        links.map(|link| Self { path: link.path(index).to_string(), commit: link.id }).collect()
    }
}

impl Git {
    /// The working tree of the submodule at `path` of `parent`, if it is filled.
    pub(crate) fn submodule(&self, parent: &Tree, path: &str) -> Option<Tree> {
        let path = parent.path.join(path);
        let git_dir = dunce::canonicalize(pointer(&path)?).ok()?;
        git_dir.starts_with(parent.git_dir.join("modules")).then_some(Tree { path, git_dir })
    }

    /// The working trees of the filled submodules of `parent`, at any depth.
    pub(crate) fn submodules(&self, parent: &Tree) -> Result<Vec<Tree>, Error> {
        let mut trees = Vec::new();
        for submodule in Submodule::all_in(parent)? {
            if let Some(tree) = self.submodule(parent, &submodule.path) {
                trees.extend(self.submodules(&tree)?);
                trees.push(tree);
            }
        }
        Ok(trees)
    }
}

impl SubmoduleCheckout<'_> {
    /// Fills the submodules of `tree`, whose counterpart in the user's checkout is the folder `users`.
    pub(crate) fn run(
        &self,
        tree: &Tree,
        users: &Path,
        notes: &mut Vec<String>,
    ) -> Result<(), Error> {
        let submodules = Submodule::all_in(tree)?;
        let is_filled = |folder: &Path| folder.join(".git").exists();
        // A user who has filled only some has left the others out on purpose.
        let has_chosen = submodules.iter().any(|it| is_filled(&users.join(&it.path)));
        for submodule in &submodules {
            let path = &submodule.path;
            let theirs = users.join(&submodule.path);
            let is_left_out = has_chosen && theirs.is_dir() && !is_filled(&theirs);
            if is_left_out && !is_filled(&tree.path.join(path)) {
                notes.push(format!("the submodule {path} is empty, as it is in your checkout"));
            } else if let Err(error) = self.fill(tree, submodule, &theirs, notes) {
                notes.push(format!("the submodule {path} could not be checked out: {error}"));
            }
        }
        Ok(())
    }

    fn fill(
        &self,
        parent: &Tree,
        Submodule { path, commit }: &Submodule,
        users: &Path,
        notes: &mut Vec<String>,
    ) -> Result<(), Error> {
        let is_new = !parent.path.join(path).join(".git").exists();
        if is_new && users.join(".git").exists() {
            self.clone_locally(parent, path, users)?;
        }
        let tree = self.git.submodule(parent, path);
        let now = tree.as_ref().and_then(|tree| store::commit(&tree.open().ok()?, "HEAD"));
        let is_due = now != Some(*commit)
            && (is_new || now.is_some_and(|now| (self.is_outdated)(path, now)));
        if is_due {
            let mut update = vec!["submodule", "--quiet", "update"];
            update.extend(self.trusts_list.then_some("--init"));
            // Without this, `update = none` in the list keeps a new one empty, as it is meant to.
            update.extend(tree.is_some().then_some("--checkout"));
            self.git.run(parent, &[&update[..], &["--", path]].concat())?;
        }

        let Some(tree) = self.git.submodule(parent, path) else { return Ok(()) };
        let trusts_list = self.trusts_list && (is_new || is_due);
        SubmoduleCheckout { git: self.git, trusts_list, is_outdated: &|_, _| is_due }
            .run(&tree, users, notes)
    }

    /// Clones the submodule from the folder `users`, and makes it look as if it came from its own remote.
    fn clone_locally(&self, parent: &Tree, path: &str, users: &Path) -> Result<(), Error> {
        let find = ["config", "-z", "--file", LIST, "--get-regexp", r"^submodule\..*\.path$"];
        let listed = self.git.run(parent, &find)?;
        let mut entries = listed.split('\0').filter_map(|entry| entry.split_once(".path\n"));
        let Some((section, _)) = entries.find(|(_, listed)| *listed == path) else { return Ok(()) };

        let source = users.to_string_lossy();
        let config = [
            "protocol.file.allow=always",
            &format!("{section}.url={source}"),
            &format!("{section}.active=true"),
        ];
        let update = ["submodule", "--quiet", "update", "--checkout", "--no-fetch", "--", path];
        let cloned = self.git.run_with(parent, &config, &update);
        // If the clone only lacks the commit, the caller fetches that from the remote.
        let Some(tree) = self.git.submodule(parent, path) else { return cloned.map(drop) };

        let remote_branches = "+refs/remotes/origin/*:refs/remotes/origin/*";
        let fetch = ["fetch", "--quiet", "--prune", "--no-recurse-submodules", "--refmap=", "--"];
        self.git.run(&tree, &[&fetch[..], &[&source, remote_branches]].concat())?;
        let original = gix::open(users).map_err(Error::unreadable)?;
        if let Some(url) = original.config_snapshot().string("remote.origin.url") {
            self.git.run(&tree, &["config", "--", "remote.origin.url", &url.to_string()])?;
        }
        Ok(())
    }
}
