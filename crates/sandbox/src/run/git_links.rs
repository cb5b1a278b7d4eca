//! Leading a hook's tools to our `git` even if they rearrange the `PATH`.
//!
//! lint-staged puts the folder of `node` before ours, and the real `git` is often in it. Only the
//! project's own `node_modules/.bin` comes earlier. So while a hook runs, such a folder has a script
//! that starts our `git`. For any other caller the script starts the real one, so it does no harm
//! to a command that runs meanwhile, or if a killed hook leaves it behind.

use std::io::Write;
use std::os::unix::fs::OpenOptionsExt;
use std::path::{Path, PathBuf};
use std::{fs, io};

use pitcrew_ecosystems::{quote, tools};

use super::private_git::{ask, git};

/// The variable that tells the scripts where our `git` is.
pub(super) const TARGET: &str = "PITCREW_GIT";

/// The scripts, and the folders that were made for them. All are removed when this is dropped.
pub(super) struct GitLinks {
    scripts: Vec<PathBuf>,
    /// The folders that were made, the deepest first.
    folders: Vec<PathBuf>,
}

impl GitLinks {
    /// Puts the scripts in this process's working tree, and has `git_dir` ignore them.
    pub(super) fn new(real_git: &Path, git_dir: &Path) -> io::Result<Self> {
        let mut links = Self { scripts: Vec::new(), folders: Vec::new() };
        let mut ignored = fs::File::options();
        let mut ignored = ignored.append(true).create(true).open(git_dir.join("info/exclude"))?;
        for place in tools::all(|tools| tools.searched_first) {
            let manifests = format!(":(glob)**/{}", place.manifest);
            if !ask(git().args(["ls-files", "--", &manifests]))?.is_empty() {
                writeln!(ignored, "\n/{}/git", place.folder)?;
                // The folder may have a `git` or be read-only, and most hooks work without this.
                let _ = links.add(Path::new(place.folder), real_git);
            }
        }
        Ok(links)
    }

    fn add(&mut self, folder: &Path, real_git: &Path) -> io::Result<()> {
        let missing = folder.ancestors().filter(|it| it.file_name().is_some() && !it.exists());
        self.folders.extend(missing.map(Path::to_owned));
        fs::create_dir_all(folder)?;
        let path = folder.join("git");
        let mut script =
            fs::File::options().write(true).create_new(true).mode(0o700).open(&path)?;
        self.scripts.push(path);
        let real_git = quote(&real_git.to_string_lossy());
        write!(script, "#!/bin/sh\nreal={real_git}\nexec \"${{{TARGET}:-$real}}\" \"$@\"\n")
    }
}

impl Drop for GitLinks {
    fn drop(&mut self) {
        // The hook may have removed a script, or put files of its own in a folder.
        self.scripts.iter().for_each(|script| _ = fs::remove_file(script));
        self.folders.iter().for_each(|folder| _ = fs::remove_dir(folder));
    }
}
