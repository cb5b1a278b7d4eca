//! Runs a command line in a sandbox, confined.
//!
//! ```text
//! pitcrew ── helper `supervise` ── helper `confine`, which becomes bash ── the command
//!    └──────────── a socket, for git's writes ──────────── helper `git` ───┘
//! ```
//!
//! The helpers are pitcrew itself, started again in another role. A run has these steps:
//!
//! 1. The run gets a home folder and a temporary folder of its own. Tools can then write their
//!    caches, while the user's home and its credentials stay hidden.
//! 2. A [`Profile`] lists what the run may read and write, and its variables. It goes to a file
//!    that the run cannot write. Credentials are passed only in the process's environment, so that
//!    they never reach the disk.
//! 3. The `supervise` helper starts. It is not confined, and it outlives the command so that it can
//!    end every process that the command started. It does that when its stdin closes too, so
//!    nothing is left even if pitcrew is killed.
//! 4. The `confine` helper confines itself and then becomes bash. This takes a process of its own,
//!    because confinement cannot be undone.
//! 5. While the command runs, one thread redacts its output and writes the log. The calling thread
//!    watches the deadline and serves the command's git writes (see `relay`), since no run may
//!    write the shared `.git` itself.
//! 6. Afterwards the sandbox's `.git` file is restored, because the command could have pointed it
//!    at another repository.
//! 7. If the command failed, its output is searched for signs that confinement was the cause. The
//!    reply can then name a setting, where it would otherwise blame the code.

mod cause;
#[cfg(unix)]
mod git_links;
mod helper;
mod job;
#[cfg(unix)]
mod private_git;
mod redact;
#[cfg(unix)]
mod relay;
mod supervise;
mod transcript;

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::atomic::Ordering::Relaxed;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Instant;
use std::{env, fs, io, thread};

use pitcrew_agent_core::secret;
use pitcrew_ecosystems::quote;
use pitcrew_storage::write_atomic;

pub use self::cause::LikelyCause;
#[cfg(target_os = "linux")]
pub(crate) use self::helper::FLAG as HELPER_FLAG;
pub use self::helper::helper;
pub use self::job::{Access, GitGuard, Isolation, Job, Listener, RunOutput};
use self::redact::RedactingReader;
pub use self::transcript::Transcript;
use crate::confine::{self, Profile};
use crate::{Confinement, Error, Network, Sandbox, network, process};

/// The path of a socket has room for about 100 bytes, and tools make theirs deep in `$TMPDIR`.
const MAX_TEMP_PATH_BYTES: usize = 32;

/// Runs command lines that the policy has allowed.
pub trait Executor: Send + Sync {
    /// How far a run would be confined here.
    fn confinement(&self) -> Confinement;

    /// Whether a run can have a network of its own here.
    #[doc(hidden)]
    fn has_private_network(&self) -> bool {
        false
    }

    /// Runs `job` to its end. No process of it is left afterwards.
    fn run(&self, job: &Job<'_>) -> Result<RunOutput, Error>;

    /// Starts pitcrew itself with `arguments`, and does not wait for it.
    fn start_self(&self, arguments: &[OsString]) -> Result<(), Error>;

    /// Like [`start_self`](Self::start_self), but the new process also gets the credentials that a
    /// run with `access` may have.
    #[doc(hidden)]
    fn start_self_with(&self, arguments: &[OsString], _access: &Access) -> Result<(), Error> {
        self.start_self(arguments)
    }

    /// The path of the pitcrew program.
    fn program(&self) -> Option<&Path> {
        None
    }

    /// The command that starts one of the user's own programs, unconfined. Soon after its input
    /// closes, the program is ended with all that it started. That holds even if pitcrew is killed.
    fn tethered(&self, _words: &[String]) -> io::Result<Command> {
        Err(io::ErrorKind::Unsupported.into())
    }
}

/// The [`Executor`] that has the system confine each run.
#[derive(Clone, Debug)]
pub struct Confined {
    helper: PathBuf,
}

impl Confined {
    /// An executor that starts `program` as its helpers. That program must call [`helper`] before
    /// it does anything else.
    pub fn new(program: PathBuf) -> Self {
        Self { helper: program }
    }

    fn supervise(&self, job: &Job<'_>, profile: &Profile, control: &Path) -> io::Result<RunOutput> {
        let started = Instant::now();
        // The time of the line that comes afterwards does not count.
        let ended = || fs::metadata(control.join(supervise::ENDED)).and_then(|it| it.modified());
        let must_stop = || {
            started.elapsed() > job.deadline && ended().is_err()
                || job.cancelled.is_some_and(|it| it.load(Relaxed))
        };
        #[cfg(unix)]
        let relay = job
            .git_guard
            .map(|guard| relay::Relay::open(job, guard, profile, &self.helper, control))
            .transpose()?;
        #[cfg(unix)]
        let prelude = relay.as_ref().map_or("", |relay| &relay.prelude);
        #[cfg(not(unix))]
        let prelude = "";

        let profile_path = control.join("profile.json");
        let script = control.join("tmp/.command");
        fs::write(&profile_path, serde_json::to_vec(profile)?)?;
        let ready = control.join("tmp/.ready");
        let before = job.access.before.as_ref().map(|line| {
            let [line, ready] = [line, &*ready.to_string_lossy()].map(quote);
            let top = quote(&job.sandbox.path.to_string_lossy());
            format!("eval {line} && cd {top} && : >{ready} || exit\n")
        });
        let before = before.unwrap_or_default();
        let links = confine::linking_commands(job);
        fs::write(&script, [&links, prelude, &before, &job.access.prelude, job.line].concat())?;
        let log = fs::File::create(job.log)?;
        let (output, writer) = io::pipe()?;
        let mut child = {
            let mut command = Command::new(&self.helper);
            command.args([helper::FLAG, "supervise"]).arg(profile_path).arg(&self.helper);
            // A copy of a snapshot is no working tree of git's.
            let has_private_git = job.access.has_private_git || job.access.is_hook;
            if cfg!(unix) && has_private_git && job.sandbox.exists() {
                let role = if job.access.is_hook { "hook" } else { "private-git" };
                command.arg(&self.helper).args([helper::FLAG, role]);
            }
            command.arg("bash").arg(script).current_dir(&job.sandbox.path);
            let secrets = job.access.secrets.iter().map(|(name, value)| (name, value.expose()));
            command.env_clear().envs(&profile.environment).envs(secrets);
            command.envs(network::upstream_variables());
            command.stdin(Stdio::piped()).stdout(writer.try_clone()?).stderr(writer).spawn()?
        };

        let secrets = &job.access.secrets;
        let listener = job.listener;
        let (is_printing, silence) = mpsc::channel::<()>();
        thread::scope(|scope| {
            let transcript = scope.spawn(move || {
                let _is_printing = is_printing;
                Transcript::record(RedactingReader::new(output, secrets, listener), log)
            });
            let status = loop {
                if must_stop() {
                    break None;
                } else if let Ok(Some(status)) = child.try_wait() {
                    break Some(status);
                }
                #[cfg(unix)]
                relay.iter().for_each(|relay| relay.serve(&must_stop));
                // The supervisor keeps the output open until it exits, so when the output ends the
                // run is over.
                if silence.recv_timeout(process::POLL_INTERVAL)
                    == Err(RecvTimeoutError::Disconnected)
                {
                    break Some(child.wait()?);
                }
            };
            // This closes the supervisor's stdin, which tells it to end the tree.
            child.wait()?;
            let transcript =
                transcript.join().map_err(|_| io::Error::other("the log was not written"))??;
            let before_succeeded = job.access.before.as_ref().map(|_| ready.exists());
            // A line before the command may end the shell with 0, and then the command has not run.
            let least_code = i32::from(before_succeeded == Some(false));
            let exit_code = status.map(|it| helper::exit_code(it).max(least_code));
            let afterwards = ended().ok().and_then(|it| it.elapsed().ok()).unwrap_or_default();
            Ok(RunOutput {
                exit_code,
                confinement: profile.level,
                took: started.elapsed().saturating_sub(afterwards),
                transcript,
                likely_cause: None,
                secrets: redact::all_forms(&job.access.secrets),
                network: if profile.network.is_some() { Network::Private } else { Network::Open },
                before_succeeded,
                has_after_failed: control.join(supervise::AFTER_FAILED).exists(),
                has_overlapped: false,
            })
        })
    }
}

impl Executor for Confined {
    fn confinement(&self) -> Confinement {
        confine::probe(&self.helper)
    }

    fn has_private_network(&self) -> bool {
        confine::has_private_network(&self.helper)
    }

    fn run(&self, job: &Job<'_>) -> Result<RunOutput, Error> {
        confine::create_home(job)?;
        let control = control_folder().map_err(Error::Run)?;
        let temp = control.path().join("tmp");
        for folder in [&temp].into_iter().map(PathBuf::as_path).chain(job.log.parent()) {
            fs::create_dir_all(folder).map_err(Error::Run)?;
        }
        let profile =
            Profile::new(job, self.confinement(), &temp, &self.helper).map_err(Error::Run)?;
        let output = self.supervise(job, &profile, control.path());
        relink(job.sandbox)?;
        let mut output = output.map_err(Error::Run)?;
        if output.exit_code.is_some_and(|code| code != 0) {
            let refusals = fs::read_to_string(control.path().join(supervise::REFUSALS));
            let refusals = refusals.unwrap_or_default();
            output.likely_cause = LikelyCause::find(job, &profile, &refusals);
        }
        Ok(output)
    }

    fn start_self(&self, arguments: &[OsString]) -> Result<(), Error> {
        self.start_self_with(arguments, &Access::default())
    }

    fn start_self_with(&self, arguments: &[OsString], access: &Access) -> Result<(), Error> {
        let mut command = Command::new(&self.helper);
        // The other credentials are emptied but stay set, so that a run which fails for lack of one
        // can name it.
        let is_credential = |name: &OsString| secret::is_credential_name(&name.to_string_lossy());
        for (name, _) in env::vars_os().filter(|(name, _)| is_credential(name)) {
            command.env(name, "");
        }
        let secrets = access.secrets.iter().map(|(name, value)| (name, value.expose()));
        command.args(arguments).envs(secrets);
        process::lead_group(
            command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null()),
        );
        let mut child = command.spawn().map_err(Error::Run)?;
        thread::spawn(move || child.wait());
        Ok(())
    }

    fn program(&self) -> Option<&Path> {
        Some(&self.helper)
    }

    fn tethered(&self, words: &[String]) -> io::Result<Command> {
        let mut command = Command::new(&self.helper);
        process::lead_group(command.args([helper::FLAG, "tether"]).args(words));
        Ok(command)
    }
}

/// A new folder for a run's profile and its `$TMPDIR`, with a short path if one is to be had.
fn control_folder() -> io::Result<tempfile::TempDir> {
    let mut builder = tempfile::Builder::new();
    builder.prefix("pitcrew-");
    if cfg!(unix) && env::temp_dir().as_os_str().len() > MAX_TEMP_PATH_BYTES {
        return builder.tempdir_in("/tmp").or_else(|_| builder.tempdir());
    }
    builder.tempdir()
}

/// Restores the sandbox's `.git` file. It lies in a writable folder, so a run may have pointed it
/// elsewhere.
pub(crate) fn relink(sandbox: &Sandbox) -> Result<(), Error> {
    let pointer = sandbox.path.join(".git");
    if sandbox.git_dir.as_os_str().is_empty() || sandbox.exists() && !pointer.is_symlink() {
        return Ok(());
    }
    if pointer.symlink_metadata().is_ok_and(|it| it.is_dir()) {
        fs::remove_dir_all(&pointer).map_err(Error::Run)?;
    }
    Ok(write_atomic(&pointer, format!("gitdir: {}\n", sandbox.git_dir.display()))?)
}
