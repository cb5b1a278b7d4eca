//! Child processes that can be ended together with all that they started.

use std::io::{self, Write};
use std::path::PathBuf;
use std::process::{Command, Output, Stdio};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;
use std::{env, thread};

/// How often a waiting thread looks at whether it should stop.
pub(crate) const POLL_INTERVAL: Duration = Duration::from_millis(10);

/// Whether a shell would find `program` on the `PATH`.
pub fn is_installed(program: &str) -> bool {
    find_program(program).is_some()
}

/// Where a shell would find `program`. A name with a folder in it is not looked up on the `PATH`.
pub fn find_program(program: &str) -> Option<PathBuf> {
    let path = env::var_os("PATH").unwrap_or_default();
    let file = format!("{program}{}", env::consts::EXE_SUFFIX);
    let places = if program.contains(std::path::is_separator) {
        vec![program.into()]
    } else {
        env::split_paths(&path).map(|it| it.join(&file)).collect()
    };
    places.into_iter().find(|it: &PathBuf| it.is_file()).and_then(|it| std::path::absolute(it).ok())
}

/// Runs `command` and collects its output. It gets `input` if its stdin is a pipe. If `must_stop`
/// returns true first, the command is ended and the result is `None`.
pub(crate) fn output(
    command: &mut Command,
    input: Vec<u8>,
    must_stop: &dyn Fn() -> bool,
) -> io::Result<Option<Output>> {
    lead_group(command);
    let mut child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn()?;
    let id = child.id();
    let stdin = child.stdin.take();
    thread::spawn(move || stdin.map(|mut stdin| stdin.write_all(&input)));
    let (done, result) = mpsc::channel();
    thread::spawn(move || done.send(child.wait_with_output()));
    loop {
        match result.recv_timeout(POLL_INTERVAL) {
            Ok(output) => return output.map(Some),
            Err(RecvTimeoutError::Timeout) if !must_stop() => {}
            Err(_) => {
                end_group(id, StopSignal::Terminate);
                return Ok(None);
            }
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum StopSignal {
    /// SIGTERM, which lets git remove its lock files.
    Terminate,
    Kill,
}

#[cfg(unix)]
pub(crate) fn lead_group(command: &mut Command) {
    std::os::unix::process::CommandExt::process_group(command, 0);
}

#[cfg(unix)]
pub(crate) fn end_group(id: u32, signal: StopSignal) {
    use rustix::process::{Pid, Signal, kill_process_group};
    if let Some(group) = Pid::from_raw(id.cast_signed()) {
        // The group may be gone already. It may also be stopped at a prompt for a password, and
        // must then be continued in order to act on the signal.
        let _ = kill_process_group(
            group,
            if signal == StopSignal::Terminate { Signal::TERM } else { Signal::KILL },
        );
        let _ = kill_process_group(group, Signal::CONT);
    }
}

#[cfg(not(unix))]
pub(crate) fn lead_group(_: &mut Command) {}

#[cfg(not(unix))]
pub(crate) fn end_group(id: u32, _: StopSignal) {
    let _ = Command::new("taskkill").args(["/T", "/F", "/PID", &id.to_string()]).output();
}
