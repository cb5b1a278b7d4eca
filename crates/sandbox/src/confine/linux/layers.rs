//! The mounts that give a run its own view of some folders.

use std::fs::{self, File};
use std::os::fd::AsRawFd;
use std::os::unix::fs::FileTypeExt;
use std::path::Path;
use std::{env, io};

use super::{namespace, syscalls};
use crate::confine::Mount;

/// Makes `mounts` in this process's own namespace, in their order.
pub(super) fn mount_all(mounts: &[Mount]) -> io::Result<()> {
    let working_folder = env::current_dir()?;
    for mount in mounts {
        match mount {
            Mount::Alias { folder, alias } => {
                syscalls::mount(&folder.to_string_lossy(), alias, libc::MS_BIND, "")?;
            }
            Mount::Layer { folder, changes } => add_layer(folder, changes)?,
        }
    }
    // The working folder may have been covered.
    env::set_current_dir(working_folder)
}

/// Covers the sockets on which servers of this machine listen. A private network does not cut those
/// off. It must be called before that network is entered.
pub(super) fn hide_servers() -> io::Result<()> {
    let table = fs::read("/proc/net/unix")?;
    let table = String::from_utf8_lossy(&table);
    let paths = table.lines().filter_map(|line| Some(Path::new(&line[line.find(" /")? + 1..])));
    for socket in paths.filter(|it| it.metadata().is_ok_and(|it| it.file_type().is_socket())) {
        // Its server may have ended since.
        let _ = namespace::empty(socket);
    }
    Ok(())
}

/// Gives this process shared memory, queues and semaphores of its own, of both kinds.
pub(super) fn separate_shared_memory() -> io::Result<()> {
    syscalls::unshare(libc::CLONE_NEWIPC)?;
    match Path::new("/dev/shm") {
        folder if folder.is_dir() => syscalls::mount("tmpfs", folder, 0, ""),
        _ => Ok(()),
    }
}

fn add_layer(folder: &Path, changes: &Path) -> io::Result<()> {
    let work = changes.with_added_extension("work");
    fs::create_dir_all(changes)?;
    fs::create_dir_all(&work)?;
    // A path may have a comma or a colon, and the options have no way to quote those.
    let opened = [File::open(folder)?, File::open(changes)?, File::open(work)?];
    let [lower, upper, work] =
        opened.each_ref().map(|it| format!("/proc/self/fd/{}", it.as_raw_fd()));
    // Without `volatile`, the whole file system would be written to the disk when the run ends.
    let options = format!("lowerdir={lower},upperdir={upper},workdir={work},userxattr,volatile");
    syscalls::mount("overlay", folder, 0, &options)
}
