//! Reads refs in either of git's formats.
//!
//! gix reads the `files` format in a few microseconds, and cannot read `reftable`. For that one the
//! `git` program is asked. Objects and config are the same in both, so gix always reads those.

use gix::{ObjectId, Repository};

use crate::{Error, git};

/// The commit that `revision` names.
pub(crate) fn commit(repository: &Repository, revision: &str) -> Option<ObjectId> {
    if revision.is_empty() {
        return None;
    }
    if let Ok(id) = ObjectId::from_hex(revision.as_bytes()) {
        return repository.find_commit(id).ok().map(|commit| commit.id);
    }
    let revision = format!("{revision}^{{commit}}");
    if is_reftable(repository) {
        let parse = ["rev-parse", "--verify", "--quiet", "--end-of-options", &revision];
        return ask(repository, &parse).ok()?.parse().ok();
    }
    repository.rev_parse_single(revision.as_str()).ok().map(gix::Id::detach)
}

/// The branch that is checked out.
pub(crate) fn branch(repository: &Repository) -> Option<String> {
    target(repository, "HEAD")?.strip_prefix("refs/heads/").map(str::to_owned)
}

/// The full name of the ref that the symbolic ref `name` points to.
pub(super) fn target(repository: &Repository, name: &str) -> Option<String> {
    if is_reftable(repository) {
        return ask(repository, &["symbolic-ref", "--quiet", name]).ok();
    }
    let reference = repository.find_reference(name).ok()?;
    Some(reference.target().try_name()?.as_bstr().to_string())
}

/// The full name of every ref.
pub(crate) fn names(repository: &Repository) -> Result<Vec<String>, Error> {
    if is_reftable(repository) {
        let listed = ask(repository, &["for-each-ref", "--format=%(refname)"])?;
        return Ok(listed.lines().map(str::to_owned).collect());
    }
    let references = repository.references().map_err(Error::unreadable)?;
    let all = references.all().map_err(Error::unreadable)?;
    Ok(all.flatten().map(|reference| reference.name().as_bstr().to_string()).collect())
}

/// Whether the log of the ref `name` shows that it once stood at `commit`.
pub(super) fn has_stood_at(repository: &Repository, name: &str, commit: ObjectId) -> bool {
    let logged = ask(repository, &["rev-list", "--walk-reflogs", name, "--"]);
    logged.is_ok_and(|logged| logged.contains(&commit.to_string()))
}

fn is_reftable(repository: &Repository) -> bool {
    repository.common_dir().join("reftable").is_dir()
}

fn ask(repository: &Repository, arguments: &[&str]) -> Result<String, Error> {
    Ok(git::read(repository.git_dir(), arguments)?.trim_end().to_owned())
}
