//! The system's reason for a failure, which git leaves out of messages such as "couldn't close 'HEAD.lock'".

use std::path::Path;

use rustix::fs::{Access, access, statvfs};

/// What git takes back before it ends leaves a little room on a full disk.
const LEAST_ROOM: u64 = 1 << 20;

/// What has kept the git of `git_dir` from its work, if the system shows it.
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
