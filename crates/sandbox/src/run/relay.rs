//! Runs a confined command's git writes outside of its confinement.
//!
//! A confined command cannot write the shared `.git`. So its shell has a `git` function that hands
//! each call to pitcrew, which judges it again and makes it through the gateway. The function is
//! not exported: the programs that the shell starts get the plain, confined git.

use std::ffi::OsString;
use std::io::{self, Read, Write};
use std::os::unix::fs::PermissionsExt;
use std::os::unix::net::{UnixListener, UnixStream};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;
use std::{env, fs};

use serde::{Deserialize, Serialize};

use super::private_git::MESSAGE_FILES;
use super::{GitGuard, Job, helper};
use crate::Hook;
use crate::confine::Profile;

/// The subcommands that write `.git` or need the user's credentials.
const RELAYED: &[&str] = &[
    "add",
    "checkout",
    "cherry-pick",
    "commit",
    "fetch",
    "ls-remote",
    "merge",
    "mv",
    "pull",
    "push",
    "reset",
    "restore",
    "revert",
    "rm",
    "stash",
    "switch",
];
const MAX_REQUEST_BYTES: u64 = 4 << 20;
const REQUEST_TIMEOUT: Duration = Duration::from_secs(5);

#[derive(Serialize, Deserialize)]
struct Request {
    folder: PathBuf,
    /// The subcommand and the words after it.
    arguments: Vec<String>,
    input: String,
}

#[derive(Serialize, Deserialize)]
struct Response {
    code: i32,
    stdout: String,
    stderr: String,
}

pub(super) struct Relay<'a> {
    job: &'a Job<'a>,
    guard: GitGuard<'a>,
    listener: UnixListener,
    /// The start of the command line that runs a hook confined.
    confine_hook: String,
    hooks: PathBuf,
    /// The shell line that defines the `git` function.
    pub(super) prelude: String,
}

impl<'a> Relay<'a> {
    pub(super) fn open(
        job: &'a Job<'a>,
        guard: GitGuard<'a>,
        profile: &Profile,
        program: &Path,
        control: &Path,
    ) -> io::Result<Self> {
        let socket = control.join("tmp/.git-relay");
        let hook_profile = control.join("hook-profile.json");
        let listener = UnixListener::bind(&socket)?;
        listener.set_nonblocking(true)?;

        let mut for_hooks = profile.clone();
        for_hooks.writable.extend(MESSAGE_FILES.iter().map(|name| job.sandbox.git_dir.join(name)));
        for_hooks.readable.push(job.sandbox.tree().facts().map_err(io::Error::other)?.hooks);
        fs::write(&hook_profile, serde_json::to_vec(&for_hooks)?)?;

        let start = |role: &str, path: &Path| {
            Ok::<_, io::Error>(format!(
                "{} {} {role} {}",
                quote(program)?,
                helper::FLAG,
                quote(path)?
            ))
        };
        let prelude = format!("git() {{ {} \"$@\"; }}; ", start("git", &socket)?);
        let confine = start("confine", &hook_profile)?;
        Ok(Self {
            job,
            guard,
            listener,
            confine_hook: format!("{confine} {} {} hook", quote(program)?, helper::FLAG),
            hooks: control.join("hooks"),
            prelude,
        })
    }

    /// Answers a request, if one is waiting. A caller that goes away gets no answer.
    pub(super) fn serve(&self, must_stop: &dyn Fn() -> bool) {
        let _ = self.listener.accept().and_then(|(stream, _)| {
            stream.set_nonblocking(false)?;
            stream.set_read_timeout(Some(REQUEST_TIMEOUT))?;
            stream.set_write_timeout(Some(REQUEST_TIMEOUT))?;
            let request =
                serde_json::from_reader(io::BufReader::new((&stream).take(MAX_REQUEST_BYTES)))?;
            let refusal = |why| Response {
                code: 1,
                stdout: String::new(),
                stderr: format!("pitcrew: {why}\n"),
            };
            (&stream).write_all(&serde_json::to_vec(
                &self.answer(&request, must_stop).unwrap_or_else(refusal),
            )?)
        });
    }

    fn answer(&self, request: &Request, must_stop: &dyn Fn() -> bool) -> Result<Response, String> {
        let tree = self.job.sandbox.tree();
        let arguments: Vec<&str> = request.arguments.iter().map(String::as_str).collect();
        if !arguments.first().is_some_and(|subcommand| RELAYED.contains(subcommand)) {
            return Err("that is not run through the gateway".to_owned());
        }
        let folder =
            tree.root().and_then(|root| Ok(root.path().join(root.resolve(&request.folder)?)));
        let folder = folder.map_err(|error| error.to_string())?;
        let line = shlex::try_join(["git"].into_iter().chain(arguments.iter().copied()))
            .map_err(|error| error.to_string())?;
        (self.guard)(&line, &folder)?;

        self.write_hook_wrappers().map_err(|error| format!("cannot confine the hooks: {error}"))?;
        let output = self.job.git.on_behalf(
            &tree,
            &folder,
            &arguments,
            &request.input,
            &self.hooks,
            must_stop,
        );
        let output = output.map_err(|error| error.to_string())?;
        let [stdout, stderr] =
            [&output.stdout, &output.stderr].map(|it| String::from_utf8_lossy(it).into_owned());
        Ok(Response { code: helper::exit_code(output.status), stdout, stderr })
    }

    /// Writes a wrapper for each of the repository's hooks, which runs that hook confined. The
    /// wrapper also says when its hook has failed, because git does not name the hook, and goes on
    /// after some.
    fn write_hook_wrappers(&self) -> io::Result<()> {
        fs::create_dir_all(&self.hooks)?;
        for (name, hook) in self.job.sandbox.hooks().map_err(io::Error::other)? {
            if !hook.is_executable || self.job.access.skipped_hook == Some(name.as_str()) {
                continue;
            }
            let run = format!("{} {} \"$@\"", self.confine_hook, quote(&hook.path)?);
            let complaint = pitcrew_ecosystems::quote(&Hook::failure_line(&name));
            let script = format!("#!/bin/sh\n{run} && exit\necho {complaint} >&2\nexit 1\n");
            let wrapper = self.hooks.join(name);
            fs::write(&wrapper, script)?;
            fs::set_permissions(wrapper, PermissionsExt::from_mode(0o700))?;
        }
        Ok(())
    }
}

/// The `git` function's side: has pitcrew run the command, or runs it here if it only reads.
pub(super) fn request(socket: &Path, typed: &[OsString]) -> io::Result<i32> {
    let mut folder = env::current_dir()?;
    let mut words = typed.iter().map(|word| word.to_string_lossy().into_owned()).peekable();
    while let Some(option) = words.next_if(|word| word.starts_with('-')) {
        match option.as_str() {
            "-C" => folder.extend(words.next()),
            "-c" => _ = words.next(),
            _ => {}
        }
    }
    let arguments: Vec<String> = words.collect();
    if !arguments.first().is_some_and(|subcommand| RELAYED.contains(&subcommand.as_str())) {
        return helper::become_command(Command::new("git").args(typed));
    }
    let reads_message = arguments[0] == "commit"
        && arguments.iter().any(|it| matches!(it.as_str(), "-" | "-F-" | "--file=-"));
    let input = if reads_message { io::read_to_string(io::stdin())? } else { String::new() };

    let mut stream = UnixStream::connect(socket)?;
    stream.write_all(&serde_json::to_vec(&Request { folder, arguments, input })?)?;
    stream.shutdown(std::net::Shutdown::Write)?;
    let Response { code, stdout, stderr } = serde_json::from_reader(io::BufReader::new(stream))?;
    // A reader such as `head` may have left; the command has been run all the same.
    let _ = (io::stdout().write_all(stdout.as_bytes()), io::stderr().write_all(stderr.as_bytes()));
    Ok(code)
}

fn quote(path: &Path) -> io::Result<String> {
    shlex::try_quote(&path.to_string_lossy()).map(Into::into).map_err(io::Error::other)
}
