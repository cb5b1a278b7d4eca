//! Which remote is the project, and which one takes the ticket's branch. In a fork they differ.

use gix::Repository;

/// The names of a repository's remotes.
#[derive(Clone, Debug)]
pub(crate) struct Remotes {
    /// The remote that has the base, the issues and the pull requests.
    pub(crate) project: String,
    /// The remote that tickets' branches are pushed to.
    pub(crate) push: String,
    pub(crate) all: Vec<String>,
}

impl Remotes {
    /// The remotes of `repository`, or `None` if it has no remote.
    pub(super) fn of(repository: &Repository) -> Option<Self> {
        let all: Vec<_> = repository.remote_names().iter().map(ToString::to_string).collect();
        let config = repository.config_snapshot();
        let setting = |key: &str| config.string(key).map(|value| value.to_string());
        let known = |name: &str| all.iter().find(|it| *it == name);
        let named_by = |key: &str| known(&setting(key)?);
        // `gh repo set-default` writes this.
        let is_default_of_gh = |name: &&String| {
            setting(&format!("remote.{name}.gh-resolved")).is_some_and(|it| it == "base")
        };

        let project = named_by("pitcrew.remote")
            .or(all.iter().find(is_default_of_gh))
            .or(known("upstream"))
            .or(known("origin"))
            .or(all.first())?;
        let push = named_by("remote.pushDefault").or(known("origin")).unwrap_or(project);
        Some(Self { project: project.clone(), push: push.clone(), all })
    }

    /// The project's remote, and then the fork if there is one.
    pub(crate) fn in_use(&self) -> impl Iterator<Item = &String> {
        [&self.project].into_iter().chain(self.is_fork().then_some(&self.push))
    }

    pub(crate) fn is_fork(&self) -> bool {
        self.project != self.push
    }
}
