//! Works out the folder and the branch of a new sandbox from the team's settings.

use std::path::{Component, Path, PathBuf};

use pitcrew_agent_core::TicketKey;

use crate::Error;

const PLACEHOLDERS: &[&str] = &["{key}", "{KEY}", "{ticket}", "{TICKET}"];

/// Where a new sandbox goes. One that exists stays where it was made.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Layout {
    /// The sandbox's folder, relative to the checkout. The default is `../sandbox-{key}`. A value
    /// with no `{key}` names the folder that holds all sandboxes.
    pub dir: Option<String>,
    /// The sandbox's branch. The default is `feature/{key}`. A value with no `{key}` is a prefix.
    pub branch: Option<String>,
    /// What to branch from: the default branch unless given.
    pub base: Option<String>,
    /// The ticket, branch or commit to stack this one ticket on. It replaces the base of a sandbox that exists.
    pub parent: Option<String>,
}

impl Layout {
    pub(crate) fn folder(&self, key: &TicketKey, checkout: &Path) -> Result<PathBuf, Error> {
        let dir = fill("dir", self.dir.as_deref().unwrap_or(".."), "/sandbox-", key)?;
        let folder = real_path(&checkout.join(pitcrew_storage::expand_home(&dir)));
        if folder.components().any(|part| part.as_os_str().eq_ignore_ascii_case(".git")) {
            return Err(Error::Layout {
                setting: "dir",
                value: dir,
                fault: "is inside git's own folder",
            });
        }
        Ok(folder)
    }

    pub(crate) fn branch(&self, key: &TicketKey) -> Result<String, Error> {
        let template = self.branch.as_deref().unwrap_or("feature/");
        let joint = if template.ends_with(['/', '-', '_']) { "" } else { "/" };
        let branch = fill("branch", template, joint, key)?;
        if branch.starts_with('-')
            || gix::refs::FullName::try_from(format!("refs/heads/{branch}")).is_err()
        {
            let fault = "git does not take as a branch name. Write it like feature/{key}";
            return Err(Error::Layout { setting: "branch", value: branch, fault });
        }
        Ok(branch)
    }
}

/// `template` with the key in place of its placeholder. If it has none, `joint` and the key are
/// appended.
fn fill(
    setting: &'static str,
    template: &str,
    joint: &str,
    key: &TicketKey,
) -> Result<String, Error> {
    let filled =
        PLACEHOLDERS.iter().fold(template.to_owned(), |text, it| text.replace(it, key.as_str()));
    if filled.trim().is_empty() || filled.contains(['{', '}']) || filled.contains(char::is_control)
    {
        let fault = "is not a name with {key} as its only placeholder";
        return Err(Error::Layout { setting, value: template.to_owned(), fault });
    }
    Ok(if filled == template { format!("{template}{joint}{key}") } else { filled })
}

/// `path` made absolute, with no `..`, and with the links resolved in the part of it that exists.
pub fn real_path(path: &Path) -> PathBuf {
    let from_here = std::env::current_dir().unwrap_or_default().join(path);
    from_here.components().fold(PathBuf::new(), |mut real, part| {
        match part {
            Component::ParentDir => drop(real.pop()),
            Component::Normal(_) => {
                real.push(part);
                real = dunce::canonicalize(&real).unwrap_or(real);
            }
            _ => real.push(part),
        }
        real
    })
}
