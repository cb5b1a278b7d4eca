//! A copy of a snapshot to run commands in, which must load its own source and not the working tree's.

use std::collections::BTreeSet;

use pitcrew_sandbox::{Access, Builds, Sandbox};

use crate::contract::commands::quote;
use crate::{BuildLoop, Error};

/// No runner may wait for a key or a change, and one broken file may not keep the other tests from running.
const MANNERS: &str = "export CI=true PYTHONDONTWRITEBYTECODE=1 PYTEST_ADDOPTS=\"--continue-on-collection-errors $PYTEST_ADDOPTS\"; set -o pipefail\n";
const MAX_PACKAGES: usize = 100;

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
        let (top, files) = (&mirror.place.path, self.snapshots.files(snapshot)?);
        let is_project = |name: &str| ["pyproject.toml", "setup.py", "setup.cfg"].contains(&name);
        let projects = files.iter().filter(|file| is_project(file.file_name()) && !file.is_test());
        let loose = files
            .iter()
            .any(|file| file.extension() == "py" && file.folder().starts_with("src/"))
            .then(|| top.clone());
        let sources = projects.map(|file| top.join(file.folder())).chain(loose).map(|it| {
            if it.join("src").is_dir() && !it.join("src/__init__.py").exists() {
                it.join("src")
            } else {
                it
            }
        });
        let sources: BTreeSet<_> =
            sources.take(MAX_PACKAGES).map(|it| it.to_string_lossy().into_owned()).collect();

        let mut exports =
            format!("export CARGO_TARGET_DIR={}\n", quote(&top.join("target").to_string_lossy()));
        if !sources.is_empty() {
            exports += &format!(
                "export PYTHONPATH=\"${{PYTHONPATH:+$PYTHONPATH:}}\"{}\n",
                quote(&Vec::from_iter(sources).join(":"))
            );
        }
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
