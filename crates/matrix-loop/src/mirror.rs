//! A copy of a snapshot to run commands in, which must load its own source and not the working tree's.

use pitcrew_sandbox::{Access, Builds, Sandbox};

use crate::contract::commands::quote;
use crate::{BuildLoop, Error, own_source_first};

/// No runner may wait for a key or a change, and one broken file may not keep the other tests from running.
const MANNERS: &str = "export CI=true PYTHONDONTWRITEBYTECODE=1 PYTEST_ADDOPTS=\"--continue-on-collection-errors $PYTEST_ADDOPTS\"; set -o pipefail\n";

pub(crate) struct Mirror {
    pub(crate) place: Sandbox,
    lent: Vec<std::path::PathBuf>,
    /// Shell lines that outrank a shared build folder and an editable install.
    pub(crate) exports: String,
}

/// What every check command starts with.
pub(crate) fn manners() -> Access {
    let mut access = Access::default();
    MANNERS.clone_into(&mut access.prelude);
    access
}

impl BuildLoop<'_> {
    pub(crate) fn mirror(&self, snapshot: &str, builds: Builds) -> Result<Mirror, Error> {
        let mirror = self.snapshots.mirror(snapshot, &self.host.scratch()?.join("tree"), builds)?;
        let top = &mirror.place.path;
        let exports =
            format!("export CARGO_TARGET_DIR={}\n", quote(&top.join("target").to_string_lossy()))
                + &own_source_first(top, &self.snapshots.files(snapshot)?);
        Ok(Mirror { place: mirror.place, lent: mirror.lent, exports })
    }
}

impl Mirror {
    pub(crate) fn access(&self) -> Access {
        let mut access = manners();
        access.readable.clone_from(&self.lent);
        access
    }
}
