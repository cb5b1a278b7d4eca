//! Gives a new ticket a copy of what an earlier one has downloaded.
//!
//! A package in a cache is code that the next install runs. So a ticket passes its downloads on only
//! straight after its first install, and only if none of its own code can have run by then: its home
//! was new, and its sandbox has held a commit of the base branch, untouched, all the while. No run
//! can reach the shared folder, and each ticket gets a copy.

use std::path::{Path, PathBuf};
use std::time::SystemTime;
use std::{fs, io};

use pitcrew_ecosystems::tools::{self, Cloning};
use pitcrew_sandbox::{Snapshots, clone_folder, remove_folder};
use pitcrew_storage::Lock;

use crate::error::Error;
use crate::runtime::session::SandboxSession;

/// The file in the shared folder that says which installs its downloads are for.
const STAMP: &str = "stamp";

/// The first install of a ticket, whose home no run has written before.
pub(crate) struct FirstInstall<'a> {
    session: &'a SandboxSession,
    shared: PathBuf,
    started: SystemTime,
    was_base: bool,
}

impl<'a> FirstInstall<'a> {
    /// Fills the ticket's home from the shared folder, unless that home exists.
    pub(crate) fn begin(session: &'a SandboxSession) -> Result<Option<Self>, Error> {
        let home = session.shell.home()?;
        if home.exists() {
            return Ok(None);
        }
        let shared = session.shell.project_folder()?.join("downloads");
        let first =
            Self { session, shared, started: SystemTime::now(), was_base: holds_base(session)? };
        let _lock = Lock::acquire(&first.shared.with_extension("lock"))?;
        // The install fetches whatever is missing, but half a package might pass for a whole one.
        if copy_downloads(&first.shared, home).is_err() {
            remove_folder(home)?;
        }
        Ok(Some(first))
    }

    /// Shares the downloads of the installs with this `stamp`, which have succeeded, if that is safe.
    pub(crate) fn share(self, stamp: &str) -> Result<(), Error> {
        let SandboxSession { sandbox, workspace, shell, .. } = self.session;
        let _lock = Lock::acquire(&self.shared.with_extension("lock"))?;
        if !self.was_base || fs::read_to_string(self.shared.join(STAMP)).is_ok_and(|it| it == stamp)
        {
            return Ok(());
        }
        // An edit that has been undone shows only in the file's time.
        let is_untouched = sandbox.tree().files(&workspace.git())?.iter().all(|file| {
            let time = sandbox.path.join(file).symlink_metadata().and_then(|it| it.modified());
            time.is_ok_and(|it| it <= self.started)
        });
        if !is_untouched || !holds_base(self.session)? {
            return Ok(());
        }
        let next = self.shared.with_extension("next");
        remove_folder(&next)?;
        let copied =
            copy_downloads(shell.home()?, &next).and_then(|()| fs::write(next.join(STAMP), stamp));
        if copied.is_ok() {
            remove_folder(&self.shared)?;
            fs::rename(next, &self.shared).map_err(pitcrew_sandbox::Error::Run)?;
        }
        Ok(())
    }
}

/// Whether the sandbox has no change, and no commit that the base branch lacks.
fn holds_base(session: &SandboxSession) -> Result<bool, Error> {
    let SandboxSession { workspace, sandbox, settings, .. } = session;
    Ok(Snapshots::new(workspace.git(), sandbox.tree())?.holds_base(&settings.layout())?)
}

fn copy_downloads(from: &Path, to: &Path) -> io::Result<()> {
    let folders = tools::all(|tools| tools.shared_downloads).filter(|it| from.join(it).is_dir());
    folders
        .into_iter()
        .try_for_each(|it| clone_folder(&from.join(it), &to.join(it), |_| Cloning::Copy))
}
