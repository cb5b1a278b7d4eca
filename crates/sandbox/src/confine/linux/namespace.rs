//! A mount namespace, in which a run has pseudo-terminals of its own.
//!
//! Landlock can grant `/dev/pts` only as a whole, and the user's terminal is in it. So the run gets
//! a new and empty `/dev/pts`, and that one is granted.

use std::path::Path;
use std::{fs, io};

use rustix::process::{getegid, geteuid};

use super::syscalls::{mount, unshare};

pub(super) const TERMINALS: &str = "/dev/pts";
pub(super) const NEW_TERMINAL: &str = "/dev/ptmx";

/// Moves this process, which must have one thread, into a namespace with its own terminals.
pub(super) fn enter() -> io::Result<()> {
    let user = geteuid();
    let group = getegid();
    if user.is_root() {
        // In a user namespace, root would lose its access to other users' files.
        unshare(libc::CLONE_NEWNS)?;
    } else {
        unshare(libc::CLONE_NEWUSER | libc::CLONE_NEWNS)?;
        fs::write("/proc/self/setgroups", "deny")?;
        fs::write("/proc/self/uid_map", format!("{0} {0} 1", user.as_raw()))?;
        fs::write("/proc/self/gid_map", format!("{0} {0} 1", group.as_raw()))?;
    }
    // No mount that is made from here on may show outside.
    mount("none", Path::new("/"), libc::MS_REC | libc::MS_PRIVATE, "")?;
    mount("devpts", Path::new(TERMINALS), 0, "newinstance,ptmxmode=0666,mode=0600")?;
    if Path::new(NEW_TERMINAL).is_symlink() {
        return Ok(());
    }
    mount("/dev/pts/ptmx", Path::new(NEW_TERMINAL), libc::MS_BIND, "")
}

/// Makes `file` read as empty in this namespace.
pub(super) fn empty(file: &Path) -> io::Result<()> {
    mount("/dev/null", file, libc::MS_BIND, "")
}
