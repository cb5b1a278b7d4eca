//! macOS. Paths go to `sandbox-exec` as parameters, so that none is ever read as part of the profile.
//!
//! The system gives a process the extension `com.apple.sandbox.pty` for each pseudo-terminal that it
//! opens. The profile lets a run read and write those terminals and no others. It leaves the system's
//! security server open, without which no certificate can be checked.

use std::ffi::OsString;
use std::path::Path;

use super::Profile;

#[cfg(target_os = "macos")]
const SANDBOX_EXEC: &str = "/usr/bin/sandbox-exec";

/// Seatbelt cannot tell the run's own servers from the host's, so all of the loopback stays open.
/// Names are not looked up either, since a name can carry data.
const PRIVATE_NETWORK: &str = r#"(deny network-outbound (remote ip "*:*"))
(allow network-outbound (remote ip "localhost:*"))
(deny network-outbound (remote unix-socket (path-literal "/private/var/run/mDNSResponder")))
"#;

/// How far a run would be confined here. Profiles do not nest, so inside another agent's sandbox it
/// is not confined at all.
#[cfg(target_os = "macos")]
pub(crate) fn probe(_: &Path) -> super::Confinement {
    let tried = std::process::Command::new(SANDBOX_EXEC)
        .args(["-p", "(version 1)(allow default)", "/usr/bin/true"])
        .output();
    if tried.is_ok_and(|tried| tried.status.success()) {
        super::Confinement::Seatbelt
    } else {
        super::Confinement::Unconfined
    }
}

#[cfg(target_os = "macos")]
pub(crate) fn command(
    profile: &Profile,
    program: &std::ffi::OsStr,
) -> std::io::Result<std::process::Command> {
    if profile.level == super::Confinement::Unconfined {
        return Ok(std::process::Command::new(program));
    }
    let mut command = std::process::Command::new(SANDBOX_EXEC);
    command.args(arguments(profile)).arg("--").arg(program);
    Ok(command)
}

/// The arguments for `sandbox-exec`. The last rule that matches wins, so deeper paths come later.
fn arguments(profile: &Profile) -> Vec<OsString> {
    let hidden = profile.hidden.iter().map(|path| ("deny file-read-data", path));
    let readable = profile.readable.iter().filter(|path| !profile.hidden.contains(path));
    let readable = readable.map(|path| ("allow file-read-data", path));
    let writable =
        profile.writable.iter().map(|path| ("allow file-read-data file-write* file-ioctl", path));
    let mut rules: Vec<_> = hidden.chain(readable).chain(writable).collect();
    rules.sort_by_key(|(_, path)| path.components().count());

    let mut text = String::from(include_str!("seatbelt.sb"));
    if profile.network.is_some() {
        text += PRIVATE_NETWORK;
    }
    let mut arguments = Vec::new();
    for (index, (rule, path)) in rules.into_iter().enumerate() {
        text += &format!("({rule} (subpath (param \"P{index}\")))\n");
        arguments.push(parameter(index, path));
    }
    arguments.into_iter().chain(["-p".into(), text.into()]).collect()
}

fn parameter(index: usize, path: &Path) -> OsString {
    let mut parameter = OsString::from(format!("-DP{index}="));
    parameter.push(path);
    parameter
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::network::PrivateNetwork;
    use crate::{Confinement, Reach};

    #[test]
    fn paths_are_parameters_and_the_deepest_rule_is_last() {
        let profile = Profile {
            mounts: Vec::new(),
            is_isolated: false,
            lists_folders_above: false,
            network: PrivateNetwork::new(Reach::default()).ok(),
            after: None,
            level: Confinement::Seatbelt,
            writable: vec!["/Users/me/src/a\"))(allow default".into()],
            hidden: vec!["/Users/me".into()],
            readable: vec!["/Users/me".into(), "/Users/me/.rustup".into()],
            has_namespace: false,
            emptied: Vec::new(),
            variables: Vec::new(),
            secrets: Vec::new(),
            environment: [].into(),
        };
        insta::assert_snapshot!(arguments(&profile).join("\n".as_ref()).to_string_lossy(), @r#"
        -DP0=/Users/me
        -DP1=/Users/me/.rustup
        -DP2=/Users/me/src/a"))(allow default
        -p
        (version 1)
        (allow default)
        (deny file-write*)
        (allow file-write-data (regex #"^/dev/(fd/|std(out|err)$|dtracehelper$)"))
        (deny appleevent-send)
        (deny mach-lookup (global-name "com.apple.coreservices.launchservicesd"))
        (deny file-read-data file-ioctl (regex #"^/dev/(tty|console)"))
        (allow file-read-data file-write* file-ioctl (require-all (regex #"^/dev/ttys[0-9]+$") (extension "com.apple.sandbox.pty")))
        (allow file-ioctl (regex #"^/dev/ttys[0-9]+$"))
        (deny network-outbound (remote ip "*:*"))
        (allow network-outbound (remote ip "localhost:*"))
        (deny network-outbound (remote unix-socket (path-literal "/private/var/run/mDNSResponder")))
        (deny file-read-data (subpath (param "P0")))
        (allow file-read-data (subpath (param "P1")))
        (allow file-read-data file-write* file-ioctl (subpath (param "P2")))
        "#);
    }
}
