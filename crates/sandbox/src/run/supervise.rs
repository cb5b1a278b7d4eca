//! The helper that is the parent of a run, and makes sure that no process outlives it.
//!
//! It ends the whole process tree when the command ends, or when its own stdin closes. The system
//! closes that even if pitcrew is killed. For that reason it also runs `sandbox.afterRun`, and
//! serves the ways out of a private network.

use std::ffi::OsString;
use std::fs;
use std::io::{self, Read, Seek, Write};
use std::path::Path;
use std::process::{ChildStdin, Command, Stdio};
use std::sync::mpsc;
use std::thread;
use std::time::Duration;

use super::helper::{FLAG, exit_code};
use crate::confine::Profile;
use crate::network::Bridge;
use crate::process::{self, StopSignal};

/// How long a server gets to close its browser or its files, before it is killed.
const GRACE: Duration = Duration::from_secs(2);

/// How long the line after a command may take.
const TIME_AFTERWARDS: Duration = Duration::from_secs(60);
/// The file beside the profile that is made when the command has ended and another line follows.
pub(super) const ENDED: &str = "ended";
/// The file beside the profile that is made if that line fails.
pub(super) const AFTER_FAILED: &str = "after-failed";
/// The file beside the profile that lists the servers which the proxy has refused.
pub(super) const REFUSALS: &str = "refusals";

/// Runs the command in `words` under the profile at `profile_path`. The first word is pitcrew's
/// own program.
pub(super) fn supervise(profile_path: &Path, words: &[OsString]) -> io::Result<i32> {
    // In a session of its own, the run cannot reach the user's terminal as `/dev/tty`.
    #[cfg(unix)]
    rustix::process::setsid()?;
    let (helper, words) = words.split_first().ok_or(io::ErrorKind::InvalidInput)?;
    let Profile { network, after, .. } = serde_json::from_slice(&fs::read(profile_path)?)?;
    let refusals = profile_path.with_file_name(REFUSALS);
    let bridge = network.map(|network| Bridge::open(network, refusals)).transpose()?;
    let confined = || {
        let mut command = Command::new(helper);
        command.args([FLAG, "confine"]).arg(profile_path);
        command.stdin(bridge.as_ref().map_or(Ok(Stdio::null()), Bridge::helpers_stdin)?);
        io::Result::Ok(command)
    };

    let code =
        watch(confined()?.args(words), |_| drop(io::copy(&mut io::stdin(), &mut io::sink())));
    if let Some(line) = after {
        // If this fails, the line only counts against the command's deadline.
        let _ = fs::write(profile_path.with_file_name(ENDED), "");
        // Nobody reads our output if pitcrew was killed, and writing to it would end the line.
        let mut output = tempfile::tempfile()?;
        let mut command = confined()?;
        command.args(["bash", "-c", &line]).stdout(output.try_clone()?).stderr(output.try_clone()?);
        if watch(&mut command, |_| thread::sleep(TIME_AFTERWARDS))? != 0 {
            fs::write(profile_path.with_file_name(AFTER_FAILED), "")?;
            output.rewind()?;
            writeln!(io::stderr(), "pitcrew: sandbox.afterRun failed")?;
            io::copy(&mut output, &mut io::stderr())?;
        }
    }
    code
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
