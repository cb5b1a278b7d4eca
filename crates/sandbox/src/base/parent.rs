//! Stacking a ticket on a parent, which is another ticket or branch that is yet to be merged.

use pitcrew_agent_core::TicketKey;

use super::Position;
use crate::refs::{Refs, Tip, store};
use crate::registry::FormerBase;
use crate::{Error, Layout, Sandbox, Worktrees};

/// A branch whose name starts with one of these words lives on after it is merged.
const LASTING_BRANCHES: &[&str] = &[
    "dev",
    "develop",
    "development",
    "main",
    "maintenance",
    "master",
    "next",
    "production",
    "release",
    "releases",
    "stable",
    "staging",
    "support",
    "trunk",
];

/// The base that a ticket is to start from.
pub(crate) struct ChosenBase {
    pub(crate) tip: Tip,
    /// The value for [`Sandbox::later_bases`].
    pub(crate) later_bases: Vec<String>,
}

impl Worktrees {
    /// The parent that `layout` names for the ticket on `branch`, or else the team's usual base.
    pub(crate) fn choose_base(
        &self,
        refs: &Refs,
        branch: &str,
        layout: &Layout,
        notes: &mut Vec<String>,
    ) -> Result<ChosenBase, Error> {
        let usual = refs.base(layout.base.as_deref())?;
        let Some(wanted) = layout.parent.as_deref().map(str::trim) else {
            return Ok(ChosenBase { tip: usual, later_bases: Vec::new() });
        };
        let wanted_key = wanted.parse::<TicketKey>().ok();
        let ticket = self
            .all()?
            .into_iter()
            .find(|(key, sandbox)| Some(key) == wanted_key.as_ref() || sandbox.branch == wanted);

        let chosen = match ticket {
            Some((key, parent)) => {
                if parent.exists() && self.is_dirty(&parent)? {
                    notes.push(format!("{key} has uncommitted changes, which the sandbox lacks"));
                }
                let tip = refs.newest(&parent.branch);
                let later_bases = [vec![parent.base], parent.later_bases].concat();
                tip.map(|tip| ChosenBase { tip, later_bases })
            }
            None => branch_or_commit(refs, wanted, &usual)?.map(|tip| {
                let is_stacked = will_be_merged(refs, &tip, &usual);
                ChosenBase { tip, later_bases: Vec::from_iter(is_stacked.then_some(usual.name)) }
            }),
        };
        let chosen = chosen.ok_or_else(|| Error::UnknownParent(wanted.to_owned()))?;
        let is_own = |base: &String| refs.short_name(base) == branch;
        if is_own(&chosen.tip.name) || chosen.later_bases.iter().any(is_own) {
            return Err(Error::OwnParent(wanted.to_owned()));
        }
        Ok(chosen)
    }

    /// `sandbox` with the base that its parent has been merged into, if that has happened.
    pub(crate) fn past_merged_parent(
        &self,
        refs: &Refs,
        sandbox: &Sandbox,
    ) -> Result<Option<Sandbox>, Error> {
        if sandbox.later_bases.is_empty() {
            return Ok(None);
        }
        let position = Position::of(refs, sandbox)?;
        let parent = position.base.as_ref().map_or(position.fork, |tip| tip.commit);
        // A parent with no commit of its own would look merged, since its base has all of it.
        let ticket = self.all()?.into_iter().find(|(_, it)| it.branch == sandbox.base);
        if let Some((_, ticket)) = ticket
            && !self.has_begun(&ticket, parent)?
        {
            return Ok(None);
        }
        for (at, name) in sandbox.later_bases.iter().enumerate().rev() {
            if let Some(base) = refs.newest(name)
                && self.is_merged(refs, parent, base.commit)?
            {
                let mut moved = sandbox.clone();
                moved.set_base(name.clone(), sandbox.later_bases[at + 1..].to_vec(), &position);
                moved.former_bases.last_mut().into_iter().for_each(|it| it.is_merged = true);
                return Ok(Some(moved));
            }
        }
        Ok(None)
    }
}

impl Sandbox {
    /// Gives the sandbox another base. Until a sync brings that base in, the change is still
    /// measured from the fork in `position`.
    pub(crate) fn set_base(&mut self, base: String, later_bases: Vec<String>, position: &Position) {
        let commit = position.fork.to_string();
        let name = std::mem::replace(&mut self.base, base);
        if name != self.base {
            self.former_bases.push(FormerBase { name, commit: commit.clone(), is_merged: false });
        }
        self.synced_commit = Some(commit);
        self.later_bases = later_bases;
    }
}

/// The branch or commit that `wanted` names. The result's name means the same in every worktree,
/// which `HEAD` would not.
fn branch_or_commit(refs: &Refs, wanted: &str, usual: &Tip) -> Result<Option<Tip>, Error> {
    let current = store::branch(&refs.repository).filter(|_| wanted == "HEAD");
    let wanted = current.as_deref().unwrap_or(wanted);
    if wanted == refs.short_name(&usual.name) {
        return Ok(Some(usual.clone()));
    }
    let branch = |name: &str| refs.newer_copy(name);
    let is_ref = |kind: &&str| refs.tip(wanted, &format!("refs/{kind}/{wanted}")).is_some();
    let other = refs.tip(wanted, wanted).map(|tip| match ["remotes", "tags"].iter().any(is_ref) {
        true => tip,
        false => Tip { name: tip.commit.to_string(), ..tip },
    });
    let with_key = wanted.parse().ok().map(|key| refs.branches_for(&key)).transpose()?;
    let only_with_key = with_key.filter(|names| names.len() == 1).and_then(|it| branch(&it[0]));
    Ok(wanted.ne("HEAD").then(|| branch(wanted)).flatten().or(other).or(only_with_key))
}

/// Whether `tip` is a short-lived branch that has yet to be merged into the `usual` base.
fn will_be_merged(refs: &Refs, tip: &Tip, usual: &Tip) -> bool {
    let name = refs.short_name(&tip.name);
    let first_word = name.split(['/', '-', '_', '.']).next().unwrap_or_default();
    let is_lasting = LASTING_BRANCHES.contains(&first_word)
        || first_word.trim_start_matches('v').parse::<u32>().is_ok() && name.contains('.');
    let is_branch = refs.local(name).or_else(|| refs.on_remote(name)).is_some();
    is_branch && !is_lasting && !refs.reaches(usual.commit, tip.commit)
}
