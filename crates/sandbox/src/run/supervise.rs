//! The parent of a run. It ends the whole tree when the command ends, or when its own stdin closes,
//! which happens even if pitcrew is killed.

use std::process::{Command, Stdio};
use std::{io, thread};

use super::helper::exit_code;
use crate::process::{self, Manner};

pub(super) fn supervise(command: &mut Command) -> io::Result<i32> {
    #[cfg(target_os = "linux")]
    rustix::process::set_child_subreaper(Some(rustix::process::getpid()))?;
    process::lead_group(command);
    let mut child = command.stdin(Stdio::null()).spawn()?;
    let group = child.id();
    thread::spawn(move || {
        let _ = io::copy(&mut io::stdin(), &mut io::sink());
        process::end_group(group, Manner::Force);
    });
    let status = child.wait();
    process::end_group(group, Manner::Force);
    #[cfg(target_os = "linux")]
    end_orphans();
    status.map(exit_code)
}

/// A process that left the group, as a daemon does, becomes our child once its parent is gone.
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
            thread::sleep(process::TICK);
        }
    }
}
