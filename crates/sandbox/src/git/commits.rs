//! Makes and merges commits without touching a branch, an index or a file.

use gix::ObjectId;

use super::Git;
use super::invocation::Invocation;
use crate::{Error, Tree};

impl Git {
    /// A commit of `content` that is never pushed. It needs no identity and no key of the user's.
    pub(crate) fn private_commit(
        &self,
        tree: &Tree,
        content: &str,
        parents: &[ObjectId],
        message: &str,
    ) -> Result<ObjectId, Error> {
        let config = ["user.name=pitcrew", "user.email=pitcrew@localhost"];
        self.commit_tree(tree, &config, &["--no-gpg-sign", "-m", message, content], parents)
    }

    /// A commit of `content` in the user's name, which is signed if their commits are.
    pub(crate) fn users_commit(
        &self,
        tree: &Tree,
        content: &str,
        parents: &[ObjectId],
        message: &str,
    ) -> Result<ObjectId, Error> {
        let signing = if tree.is_set("commit.gpgSign")? { "--gpg-sign" } else { "--no-gpg-sign" };
        self.commit_tree(tree, &[], &[signing, "-m", message, content], parents)
    }

    /// The content that merging two commits gives, and the files that conflict. It needs git 2.38.
    pub(crate) fn merge_tree(
        &self,
        tree: &Tree,
        ours: ObjectId,
        theirs: ObjectId,
    ) -> Result<(String, Vec<String>), Error> {
        let [ours, theirs] = [ours, theirs].map(|commit| commit.to_string());
        let options = ["merge-tree", "--write-tree", "--name-only", "--no-messages", "-z"];
        let printed = self.run(tree, &[&options[..], &[&ours, &theirs]].concat())?;
        let mut fields = printed.split('\0').filter(|it| !it.is_empty()).map(str::to_owned);
        let content = fields.next().ok_or_else(|| Error::UnknownCommit(theirs.clone()))?;
        Ok((content, fields.collect()))
    }

    fn commit_tree(
        &self,
        tree: &Tree,
        config: &[&str],
        options: &[&str],
        parents: &[ObjectId],
    ) -> Result<ObjectId, Error> {
        let parents: Vec<_> = parents.iter().map(ObjectId::to_string).collect();
        let mut arguments = vec!["commit-tree"];
        arguments.extend(parents.iter().flat_map(|parent| ["-p", parent]));
        arguments.extend(options);
        let printed =
            self.run_retrying_locks(&Invocation { config, ..Invocation::new(tree, &arguments) })?;
        printed.trim().parse().map_err(Error::unreadable)
    }
}
