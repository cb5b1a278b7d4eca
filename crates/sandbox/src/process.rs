//! Child processes that can be ended together with all that they started.

use std::io::{self, Write};
use std::process::{Command, Output, Stdio};
use std::sync::mpsc;
use std::thread;
use std::time::Duration;

/// Feeds `command` its `input` and collects its output, or ends it at the deadline and gives `None`.
pub(crate) fn output(
    command: &mut Command,
    input: Vec<u8>,
    deadline: Duration,
) -> io::Result<Option<Output>> {
    lead_group(command);
    let mut child =
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn()?;
    let (id, stdin) = (child.id(), child.stdin.take());
    thread::spawn(move || stdin.map(|mut stdin| stdin.write_all(&input)));
    let (done, result) = mpsc::channel();
    thread::spawn(move || done.send(child.wait_with_output()));
    result.recv_timeout(deadline).inspect_err(|_| end_group(id)).ok().transpose()
}

#[cfg(unix)]
fn lead_group(command: &mut Command) {
    std::os::unix::process::CommandExt::process_group(command, 0);
}

#[cfg(unix)]
fn end_group(id: u32) {
    use rustix::process::{Pid, Signal, kill_process_group};
    if let Some(group) = Pid::from_raw(id.cast_signed()) {
        // Asked rather than forced, so that git removes its lock files. It may be gone already.
        let _ = kill_process_group(group, Signal::TERM);
        let _ = kill_process_group(group, Signal::CONT);
    }
}

#[cfg(not(unix))]
fn lead_group(_: &mut Command) {}

#[cfg(not(unix))]
fn end_group(id: u32) {
    let _ = Command::new("taskkill").args(["/T", "/F", "/PID", &id.to_string()]).output();
}
