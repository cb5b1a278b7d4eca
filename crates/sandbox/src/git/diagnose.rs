//! Finds the system's reason for a failure of git, such as a full disk.
//!
//! Git leaves that out of messages such as "couldn't close 'HEAD.lock'".

use std::path::Path;

use rustix::fs::{Access, access, statvfs};

/// A disk with less room than this counts as full. Git removes its temporary files before it exits,
/// which frees a little.
const LEAST_ROOM: u64 = 1 << 20;

/// Why a git that printed `stderr` could not work in `git_dir`, if the system shows a reason.
pub(super) fn system_cause(stderr: &str, git_dir: &Path) -> Option<String> {
    let is_full = statvfs(git_dir).is_ok_and(|disk| {
        disk.f_blocks > 0 && disk.f_bavail.saturating_mul(disk.f_frsize) < LEAST_ROOM
    });
    if is_full {
        return Some("the disk has no space left".to_owned());
    }
    let wanted = stderr.split_once("unable to create directory for ")?.1.lines().next()?;
    let folder = Path::new(wanted).ancestors().find(|it| it.is_dir())?;
    let cause = access(folder, Access::WRITE_OK).err()?;
    Some(format!("{} cannot be written: {cause}", folder.display()))
}
