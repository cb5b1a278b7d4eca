//! Asks SSH which host an alias stands for.

use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use crate::process;

/// A config may have SSH run a command or look a name up.
const DEADLINE: Duration = Duration::from_secs(5);

/// The host that the user's SSH config gives for `alias`. No connection is made.
pub fn ssh_host(alias: &str) -> Option<String> {
    let started = Instant::now();
    let mut ssh = Command::new("ssh");
    ssh.args(["-G", "--", alias]).stdin(Stdio::null());
    let output = process::output(&mut ssh, Vec::new(), &|| started.elapsed() > DEADLINE).ok()??;
    let config = String::from_utf8_lossy(&output.stdout);
    config.lines().find_map(|line| line.strip_prefix("hostname ")).map(str::to_owned)
}
