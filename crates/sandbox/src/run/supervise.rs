//! The helper that is the parent of a run, and makes sure that no process outlives it.
//!
//! It ends the whole process tree when the command ends, or when its own stdin closes. The system
//! closes that even if pitcrew is killed.

use std::io::{self, Read, Write};
use std::process::{ChildStdin, Command, Stdio};
use std::sync::mpsc;
use std::thread;
use std::time::Duration;

use super::helper::exit_code;
use crate::process::{self, StopSignal};

/// How long a server gets to close its browser or its files, before it is killed.
const GRACE: Duration = Duration::from_secs(2);

pub(super) fn supervise(command: &mut Command) -> io::Result<i32> {
    // In a session of its own, the run cannot reach the user's terminal as `/dev/tty`.
    #[cfg(unix)]
    rustix::process::setsid()?;
    watch(command.stdin(Stdio::null()), |_| drop(io::copy(&mut io::stdin(), &mut io::sink())))
}

/// Like [`supervise`], for a program that reads our stdin. It gets a moment to end by itself.
pub(super) fn tether(command: &mut Command) -> io::Result<i32> {
    watch(command.stdin(Stdio::piped()), |input| {
        // With a queue between, the end of the input is seen even if the program has stopped reading.
        let (queue, chunks) = mpsc::channel::<Vec<u8>>();
        thread::spawn(move || {
            input.map(|mut input| chunks.iter().try_for_each(|it| input.write_all(&it)))
        });
        let mut chunk = [0; 8192];
        while let Ok(length @ 1..) = io::stdin().read(&mut chunk) {
            // A program that is gone is noticed by the thread that waits for it.
            let _ = queue.send(chunk[..length].to_vec());
        }
        drop(queue);
        thread::sleep(GRACE);
    })
}

/// Ends the command's tree when the command ends, or when `until` returns.
fn watch(command: &mut Command, until: fn(Option<ChildStdin>)) -> io::Result<i32> {
    #[cfg(target_os = "linux")]
    rustix::process::set_child_subreaper(Some(rustix::process::getpid()))?;
    process::lead_group(command);
    let named = |cause: io::Error, command: &Command| {
        io::Error::new(cause.kind(), format!("{}: {cause}", command.get_program().display()))
    };
    let mut child = command.spawn().map_err(|cause| named(cause, command))?;
    let group = child.id();
    let input = child.stdin.take();
    thread::spawn(move || {
        until(input);
        process::end_group(group, StopSignal::Kill);
    });
    let status = child.wait();
    process::end_group(group, StopSignal::Kill);
    #[cfg(target_os = "linux")]
    end_orphans();
    status.map(exit_code)
}

/// Kills the processes that left the group, as a daemon does. Each becomes our child once its
/// parent is gone.
#[cfg(target_os = "linux")]
fn end_orphans() {
    use rustix::process::{Pid, Signal, WaitOptions, kill_process, wait};

    let me = std::process::id().to_string();
    let if_child = |entry: std::fs::DirEntry| {
        let pid = Pid::from_raw(entry.file_name().to_str()?.parse().ok()?)?;
        let stat = std::fs::read(entry.path().join("stat")).ok()?;
        let parent =
            String::from_utf8_lossy(&stat).rsplit_once(") ")?.1.split(' ').nth(1)?.to_owned();
        (parent == me).then_some(pid)
    };
    while let Ok(reaped) = wait(WaitOptions::NOHANG) {
        if reaped.is_none() {
            let children =
                std::fs::read_dir("/proc").into_iter().flatten().flatten().filter_map(if_child);
            children.for_each(|child| _ = kill_process(child, Signal::KILL));
            thread::sleep(process::POLL_INTERVAL);
        }
    }
}
