//! The reply of `verify`, and the places that it is written to.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::{fmt, fs};

use pitcrew_ci::{CiJob, Format};
use pitcrew_matrix_loop::Verification;
use serde::Serialize;

use crate::error::Error;

/// The verdict on a branch.
#[derive(Debug, Serialize)]
#[non_exhaustive]
pub struct Verified {
    /// All that was found.
    #[serde(flatten)]
    pub verification: Verification,
    #[serde(skip)]
    job: Option<CiJob>,
}

impl Verified {
    pub(super) fn new(verification: Verification, job: Option<CiJob>) -> Self {
        Self { verification, job }
    }

    /// Shows the verdict in the ways that the CI system has, if this is one. `log` is the job's output.
    pub fn announce(&self, log: &mut dyn Write) -> Result<(), Error> {
        let announce = |job: &CiJob| job.announce(&self.verification.report(), log);
        Ok(self.job.iter().try_for_each(announce)?)
    }

    /// `text` in a form that the CI system, if this is one, shows and does not obey.
    pub fn fit_for_log(&self, text: String) -> String {
        self.job.as_ref().map(|job| job.as_text(&text)).unwrap_or(text)
    }

    /// Writes the verdict to each of `files`, and the evidence `page` to its path.
    pub(super) fn write(
        &self,
        files: &[(Format, PathBuf)],
        page: Option<(&Path, String)>,
    ) -> Result<(), Error> {
        let report = self.verification.report();
        let rendered = files.iter().map(|(format, path)| (path.as_path(), format.render(&report)));
        for (path, text) in rendered.chain(page) {
            // A plain write, since the path may be a device such as `/dev/stdout`.
            let written = path.parent().map_or(Ok(()), fs::create_dir_all);
            written
                .and_then(|()| fs::write(path, text))
                .map_err(|cause| pitcrew_storage::Error::Write { path: path.into(), cause })?;
        }
        Ok(())
    }
}

impl fmt::Display for Verified {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.verification.fmt(f)
    }
}
