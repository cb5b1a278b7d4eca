//! Holding a run to its profile with mounts alone, where Landlock is not usable.
//!
//! 1. Each writable path is copied as a mount that is not yet attached anywhere.
//! 2. The whole file system is made read-only, and its devices unusable.
//! 3. Each readable path is copied too, and so its copy is read-only.
//! 4. From the top down, each hidden path is covered and each copy is put back in its place.

use std::os::fd::OwnedFd;
use std::path::Path;
use std::{env, fs, io};

use super::{namespace, syscalls};
use crate::confine::Profile;

enum Step {
    Cover,
    PutBack { copy: OwnedFd, is_folder: bool },
}

/// Rearranges the mounts of this process's own namespace.
pub(super) fn restrict(profile: &Profile) -> io::Result<()> {
    if !profile.has_namespace {
        return Err(io::Error::other("the run has no mount namespace of its own"));
    }
    let working_folder = env::current_dir()?;
    let mut steps = Vec::new();
    for path in profile.writable.iter().filter(|path| path.exists()) {
        steps.push((path, copy_of(path)?));
    }
    syscalls::make_read_only(Path::new("/"), true)?;

    let is_below_hidden =
        |path: &Path| profile.hidden.iter().any(|hidden| path.starts_with(hidden));
    for path in &profile.readable {
        let is_needed = is_below_hidden(path) && profile.may_read(path) && !profile.may_write(path);
        if is_needed && path.exists() {
            steps.push((path, copy_of(path)?));
        }
    }
    let hidden = profile.hidden.iter().filter(|path| !profile.may_write(path));
    steps.extend(hidden.map(|path| (path, Step::Cover)));
    steps.sort_by_key(|(path, _)| path.components().count());

    let mut covered_folders = Vec::new();
    for (path, step) in steps {
        match step {
            Step::Cover if path.is_dir() => {
                syscalls::mount("tmpfs", path, 0, "mode=0755")?;
                covered_folders.push(path);
            }
            Step::Cover if path.exists() => namespace::empty(path)?,
            // It lies in a folder that is covered already.
            Step::Cover => {}
            Step::PutBack { copy, is_folder } => {
                make_mount_point(path, is_folder)?;
                syscalls::attach(&copy, path)?;
            }
        }
    }
    // The covers had to stay writable until all mount points were made in them.
    covered_folders.into_iter().try_for_each(|path| syscalls::make_read_only(path, false))?;
    // The working folder is still on the read-only mount, which the writable copy has covered.
    env::set_current_dir(working_folder)
}

fn copy_of(path: &Path) -> io::Result<Step> {
    Ok(Step::PutBack { copy: syscalls::copy_mounts(path)?, is_folder: path.is_dir() })
}

fn make_mount_point(path: &Path, is_folder: bool) -> io::Result<()> {
    if path.exists() {
        return Ok(());
    }
    if is_folder {
        return fs::create_dir_all(path);
    }
    fs::create_dir_all(path.parent().unwrap_or(path))?;
    fs::write(path, "")
}
