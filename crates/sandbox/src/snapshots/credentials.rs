//! Keeps a credential in git's config away from the code that runs in a copy.
//!
//! CI systems leave their token there, as a header or in the remote's address. A run may usually
//! read the git folder, since builds and tests ask git for versions and files. Git cannot work with
//! its config hidden, so the copy gets a git folder of its own, with the same commits and refs.

use std::fs;
use std::path::PathBuf;

use super::Snapshots;
use super::mirror::index_file;
use crate::{Access, Error, Sandbox};

impl Snapshots {
    /// If git's config holds a credential, hides it from a run with `access` in `copy`, which is a
    /// copy of a snapshot. Gives the place that the run must be made in.
    #[doc(hidden)]
    pub fn hide_credentials(&self, copy: &Sandbox, access: &mut Access) -> Result<Sandbox, Error> {
        let files = self.files_with_credentials();
        if files.is_empty() {
            return Ok(copy.clone());
        }
        let shared = &self.git.repo.common_dir;
        let git_dir = copy.path.with_added_extension("git");
        let format = "--format=%(objectname) %(refname)";
        let hash = self.repository.object_hash();
        let contents = [
            ("HEAD", self.commit().ok_or(Error::NoCommit)?),
            ("packed-refs", self.git.run(&self.tree, &["for-each-ref", format])?),
            ("objects/info/alternates", shared.join("objects").display().to_string()),
            (
                "config",
                format!(
                    "[core]\nrepositoryFormatVersion = 1\n[extensions]\nobjectFormat = {hash}\n"
                ),
            ),
        ];
        fs::create_dir_all(git_dir.join("refs")).map_err(Error::Run)?;
        for (name, content) in contents {
            pitcrew_storage::write_atomic(&git_dir.join(name), content)?;
        }
        for (from, name) in [(index_file(copy), "index"), (shared.join("shallow"), "shallow")] {
            // A clone with all its history has no file `shallow`.
            let _ = fs::remove_file(git_dir.join(name));
            let _ = fs::copy(from, git_dir.join(name));
        }

        access.hidden.extend(files.into_iter().chain([shared.clone()]));
        access.readable.extend([git_dir.clone(), shared.join("objects")]);
        let place = Sandbox { git_dir, ..copy.clone() };
        crate::run::relink(&place)?;
        Ok(place)
    }

    /// The config files that set a header for requests, or an address with a login.
    fn files_with_credentials(&self) -> Vec<PathBuf> {
        let config = self.repository.config_snapshot();
        let has_login = |address: &gix::bstr::BStr| {
            let address = address.to_string();
            let host = address.strip_prefix("http").and_then(|rest| rest.split('/').nth(2));
            host.is_some_and(|host| host.contains('@'))
        };
        let sections = config.sections().filter(|section| {
            section.value("extraheader").is_some()
                || section.header().subsection_name().is_some_and(has_login)
                || ["url", "pushurl"]
                    .iter()
                    .flat_map(|key| section.values(key))
                    .any(|it| has_login(it.as_ref()))
        });
        sections.filter_map(|section| section.meta().path.clone()).collect()
    }
}
