//! The system calls for namespaces, mounts and the loopback, as safe functions.
#![expect(unsafe_code, reason = "the standard library has none of these calls")]

use std::ffi::{CString, c_char, c_int, c_long, c_short, c_uint, c_ulong};
use std::io;
use std::os::fd::{AsRawFd, FromRawFd, OwnedFd};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::net::UnixDatagram;
use std::path::Path;

/// From `linux/mount.h`. Not every C library has them.
const OPEN_TREE_CLONE: c_int = 1;
const MOVE_MOUNT_F_EMPTY_PATH: c_uint = 4;
const MOUNT_ATTR_RDONLY: u64 = 1;
const MOUNT_ATTR_NODEV: u64 = 4;

/// The kernel's `struct mount_attr`.
#[repr(C)]
#[derive(Default)]
struct MountAttributes {
    set: u64,
    clear: u64,
    propagation: u64,
    user_namespace: u64,
}

pub(super) fn unshare(namespaces: c_int) -> io::Result<()> {
    // SAFETY: The call takes no pointer, and callers unshare no table of file descriptors.
    checked(unsafe { libc::unshare(namespaces) }.into()).map(drop)
}

/// Switches on the loopback of this process's network. In a new namespace it is off.
pub(super) fn raise_loopback() -> io::Result<()> {
    let socket = UnixDatagram::unbound()?;
    let mut ifr_name = [0; libc::IFNAMSIZ];
    ifr_name[..2].copy_from_slice(&b"lo".map(|letter| letter as c_char));
    let ifr_ifru = libc::__c_anonymous_ifr_ifru { ifru_flags: libc::IFF_UP as c_short };
    let request = libc::ifreq { ifr_name, ifr_ifru };
    // SAFETY: The request outlives the call, and holds the name and the flags that this call reads.
    let result =
        unsafe { libc::ioctl(socket.as_raw_fd(), libc::SIOCSIFFLAGS as _, &raw const request) };
    checked(result.into()).map(drop)
}

/// `source` is a kind of file system or, with `MS_BIND`, a path.
pub(super) fn mount(source: &str, target: &Path, flags: c_ulong, options: &str) -> io::Result<()> {
    let source = CString::new(source)?;
    let target = c_path(target)?;
    let options = CString::new(options)?;
    // SAFETY: Each pointer is to a string that ends in NUL and outlives the call.
    let result = unsafe {
        libc::mount(
            source.as_ptr(),
            target.as_ptr(),
            source.as_ptr(),
            flags,
            options.as_ptr().cast(),
        )
    };
    checked(result.into()).map(drop)
}

/// Refuses writes and devices on the mount at `path`. It takes Linux 5.12.
pub(super) fn make_read_only(path: &Path, is_recursive: bool) -> io::Result<()> {
    let path = c_path(path)?;
    let flags = if is_recursive { libc::AT_RECURSIVE } else { 0 };
    let attributes =
        MountAttributes { set: MOUNT_ATTR_RDONLY | MOUNT_ATTR_NODEV, ..Default::default() };
    // SAFETY: The string and the structure outlive the call, and the size is the structure's.
    let result = unsafe {
        libc::syscall(
            libc::SYS_mount_setattr,
            libc::AT_FDCWD,
            path.as_ptr(),
            flags,
            &raw const attributes,
            size_of::<MountAttributes>(),
        )
    };
    checked(result).map(drop)
}

/// A copy of all that is mounted at and below `path`, attached nowhere.
pub(super) fn copy_mounts(path: &Path) -> io::Result<OwnedFd> {
    let path = c_path(path)?;
    let flags = OPEN_TREE_CLONE | libc::O_CLOEXEC | libc::AT_RECURSIVE;
    // SAFETY: The string outlives the call.
    let result =
        unsafe { libc::syscall(libc::SYS_open_tree, libc::AT_FDCWD, path.as_ptr(), flags) };
    let descriptor = c_int::try_from(checked(result)?).map_err(io::Error::other)?;
    // SAFETY: The kernel has just made this descriptor, so nothing else owns it.
    Ok(unsafe { OwnedFd::from_raw_fd(descriptor) })
}

/// Mounts such a copy at `path`.
pub(super) fn attach(copy: &OwnedFd, path: &Path) -> io::Result<()> {
    let path = c_path(path)?;
    // SAFETY: The descriptor and both strings outlive the call.
    let result = unsafe {
        libc::syscall(
            libc::SYS_move_mount,
            copy.as_raw_fd(),
            c"".as_ptr(),
            libc::AT_FDCWD,
            path.as_ptr(),
            MOVE_MOUNT_F_EMPTY_PATH,
        )
    };
    checked(result).map(drop)
}

fn c_path(path: &Path) -> io::Result<CString> {
    Ok(CString::new(path.as_os_str().as_bytes())?)
}

fn checked(result: c_long) -> io::Result<c_long> {
    if result < 0 { Err(io::Error::last_os_error()) } else { Ok(result) }
}
