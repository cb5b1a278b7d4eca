//! The entry point for pitcrew when it has started itself as a helper of a run.

use std::ffi::OsString;
use std::io::{self, Write};
use std::process::{Command, ExitCode, ExitStatus, Stdio};
use std::{env, fs};

use crate::confine::{self, Profile};

pub(crate) const FLAG: &str = "--as-helper";
/// What `env` and `timeout` give when they could not start the command.
const COULD_NOT_START: u8 = 125;

const CONTROLLING_TERMINAL: &str = "/dev/tty";

/// What git tells a hook about the commit in hand.
pub(super) const HOOK_VARIABLES: &[&str] =
    &["GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_PREFIX"];

/// If this process was started as a helper, does that helper's work and returns the exit code.
pub fn helper() -> Option<ExitCode> {
    let arguments: Vec<OsString> = env::args_os().skip(1).collect();
    let [flag, role, first, rest @ ..] = &arguments[..] else { return None };
    let result = match (flag == FLAG).then_some(role.to_str())? {
        Some("supervise") => super::supervise::supervise(first.as_ref(), rest),
        Some("tether") => super::supervise::tether(Command::new(first).args(rest)),
        Some("confine") => confined(first, rest),
        #[cfg(unix)]
        Some("git") => super::relay::request(first.as_ref(), rest),
        #[cfg(unix)]
        Some("private-git") => super::private_git::run(first, rest),
        #[cfg(unix)]
        Some("hook") => super::private_git::run_hook(first, rest),
        #[cfg(unix)]
        Some("redirect-git") => super::private_git::redirect(first, rest),
        #[cfg(target_os = "linux")]
        Some("try") => confine::try_out(first).map(|()| 0),
        _ => Err(io::ErrorKind::InvalidInput.into()),
    };
    Some(
        result
            .map(|code| code as u8)
            .unwrap_or_else(|error| {
                let _ = writeln!(io::stderr(), "pitcrew could not start the command: {error}");
                COULD_NOT_START
            })
            .into(),
    )
}

fn confined(profile: &OsString, command: &[OsString]) -> io::Result<i32> {
    let mut profile: Profile = serde_json::from_slice(&fs::read(profile)?)?;
    // If the process has no terminal now, this path can only ever name one that the command opens
    // for itself. So it is safe to allow.
    if fs::File::open(CONTROLLING_TERMINAL).is_err() {
        profile.writable.push(CONTROLLING_TERMINAL.into());
    }
    let (program, arguments) = command.split_first().ok_or(io::ErrorKind::InvalidInput)?;
    let names = HOOK_VARIABLES.iter().copied().chain(profile.secrets.iter().map(String::as_str));
    let handed_on = names.filter_map(|name| Some((name, env::var_os(name)?)));
    let mut command = confine::command(&profile, program)?;
    // Our own stdin may be the way to the supervisor.
    command.args(arguments).stdin(Stdio::null()).env_clear().envs(&profile.environment);
    become_command(command.envs(profile.variables.iter().cloned()).envs(handed_on))
}

#[cfg(unix)]
pub(super) fn become_command(command: &mut Command) -> io::Result<i32> {
    let error = std::os::unix::process::CommandExt::exec(command);
    Err(io::Error::new(error.kind(), format!("{}: {error}", command.get_program().display())))
}

#[cfg(not(unix))]
pub(super) fn become_command(command: &mut Command) -> io::Result<i32> {
    command.status().map(exit_code)
}

/// The exit code as a shell gives it: 128 plus the signal's number for a process that was killed.
pub(super) fn exit_code(status: ExitStatus) -> i32 {
    #[cfg(unix)]
    if let Some(signal) = std::os::unix::process::ExitStatusExt::signal(&status) {
        return 128 + signal;
    }
    status.code().unwrap_or(1)
}
