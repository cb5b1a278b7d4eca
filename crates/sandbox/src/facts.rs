//! Reads a working tree's branch, remotes and push settings.

use std::path::PathBuf;

use crate::refs::{Refs, store};
use crate::{Error, Tree};

/// What a working tree's refs and config say about its branch, and about where a push would go.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Facts {
    /// The commit that is checked out.
    pub commit: Option<String>,
    /// The branch that is checked out.
    pub branch: Option<String>,
    /// The remote's default branch.
    pub default_branch: Option<String>,
    /// The names of the remotes.
    pub remotes: Vec<String>,
    /// The remote branch that the checked-out one tracks.
    pub upstream: Option<String>,
    /// `push.default`.
    pub push_default: Option<String>,
    /// `remote.*.push`, and `+refs/*:refs/*` for a mirror.
    pub push_refspecs: Vec<String>,
    /// The folder that git would run hooks from.
    pub(crate) hooks: PathBuf,
}

impl Tree {
    /// Fails if a filter or a merge driver is a file of this tree. Git runs those unconfined, so a
    /// coder must not be able to edit one.
    pub(crate) fn refuse_own_drivers(&self) -> Result<(), Error> {
        let repository = self.open()?;
        let config = repository.config_snapshot();
        let sections = ["filter", "merge"]
            .into_iter()
            .flat_map(|name| config.sections_by_name(name))
            .flatten();
        let commands = sections
            .flat_map(|it| ["clean", "smudge", "process", "driver"].map(|key| it.value(key)))
            .flatten();
        let is_own = |word: &str| {
            word.contains(['/', '.']) && !word.starts_with('/') && self.path.join(word).is_file()
        };
        let own = commands
            .map(|it| it.to_string())
            .find(|command| command.split([' ', '"', '\'']).any(is_own));
        own.map_or(Ok(()), |command| Err(Error::OwnDriver(command)))
    }

    /// Reads the tree's current facts.
    pub fn facts(&self) -> Result<Facts, Error> {
        let refs = Refs::in_tree(self)?;
        let repository = &refs.repository;
        let config = refs.repository.config_snapshot();
        let setting = |key: &str| config.string(key).map(|value| value.to_string());
        let branch = store::branch(repository);
        let remotes: Vec<_> =
            repository.remote_names().into_iter().map(|name| name.to_string()).collect();
        let pushes = |remote: &String| {
            let is_mirror =
                config.boolean(format!("remote.{remote}.mirror").as_str()) == Some(true);
            let listed =
                config.strings(format!("remote.{remote}.push").as_str()).into_iter().flatten();
            listed
                .map(|it| it.to_string())
                .chain(is_mirror.then(|| "+refs/*:refs/*".to_owned()))
                .collect::<Vec<_>>()
        };
        let hooks = setting("core.hooksPath")
            .map(|path| self.path.join(pitcrew_storage::expand_home(&path)));
        Ok(Facts {
            commit: store::commit(repository, "HEAD").map(|id| id.to_string()),
            default_branch: refs.remote_default(),
            upstream: branch.as_ref().and_then(|branch| setting(&format!("branch.{branch}.merge"))),
            push_default: setting("push.default"),
            push_refspecs: remotes.iter().flat_map(pushes).collect(),
            hooks: hooks.unwrap_or_else(|| repository.common_dir().join("hooks")),
            branch,
            remotes,
        })
    }
}
