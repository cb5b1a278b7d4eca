//! Running a command line in a sandbox, confined.
//!
//! ```text
//! pitcrew ── helper `supervise` ── helper `confine`, which becomes bash ── the command
//!    └──────────── a socket, for git's writes ──────────── helper `git` ───┘
//! ```

mod cause;
#[cfg(unix)]
mod git_links;
mod helper;
mod overheard;
#[cfg(unix)]
mod private_git;
#[cfg(unix)]
mod relay;
mod supervise;
mod transcript;

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::{Duration, Instant};
use std::{env, fs, io, thread};

use pitcrew_agent_core::secret::{self, Secret};
use pitcrew_storage::write_atomic;

pub use self::cause::LikelyCause;
#[cfg(target_os = "linux")]
pub(crate) use self::helper::FLAG as HELPER_FLAG;
pub use self::helper::helper;
use self::overheard::Overheard;
pub use self::transcript::Transcript;
use crate::confine::{self, Profile};
use crate::{Confinement, Error, Git, Sandbox, process};

/// The path of a socket has room for about 100 bytes, and tools make theirs deep in `$TMPDIR`.
const MAX_TEMP_PATH_BYTES: usize = 32;

/// Runs what the policy has allowed.
pub trait Executor: Send + Sync {
    /// How far a run would be confined here.
    fn confinement(&self) -> Confinement;

    /// Runs `job` to its end. No process of it is left afterwards.
    fn run(&self, job: &Job<'_>) -> Result<RunOutput, Error>;

    /// Starts pitcrew itself with `arguments`, and does not wait for it.
    fn start_self(&self, arguments: &[OsString]) -> Result<(), Error>;

    /// The same, and that process gets the credentials that a run with `access` may have.
    #[doc(hidden)]
    fn start_self_with(&self, arguments: &[OsString], _access: &Access) -> Result<(), Error> {
        self.start_self(arguments)
    }

    /// Where pitcrew itself is.
    fn program(&self) -> Option<&Path> {
        None
    }

    /// The command for one of the user's own programs, which is not confined. Soon after its input
    /// closes, as it does even if pitcrew is killed, it is gone with all that it started.
    fn tethered(&self, _words: &[String]) -> io::Result<Command> {
        Err(io::ErrorKind::Unsupported.into())
    }
}

/// Says why a git command, given as a line and its folder, may not be run for the coder.
pub type GitGuard<'a> = &'a (dyn Fn(&str, &Path) -> Result<(), String> + Sync);

/// Takes a line of a run's output.
pub type Listener<'a> = &'a (dyn Fn(&str) + Sync);

/// A command line and all that goes with it.
#[non_exhaustive]
pub struct Job<'a> {
    /// The bash command line.
    pub line: &'a str,
    /// Where it runs.
    pub sandbox: &'a Sandbox,
    /// The gateway of the sandbox's repository.
    pub git: &'a Git,
    /// The folder that stands in for the home folder, and so holds the tools' caches.
    pub home: &'a Path,
    /// The file for all its output.
    pub log: &'a Path,
    /// When to end it: after ten minutes unless changed.
    pub deadline: Duration,
    /// Ends it when set.
    pub cancelled: Option<&'a AtomicBool>,
    /// With a guard, the line's own git writes go through the gateway. With none, they fail.
    pub git_guard: Option<GitGuard<'a>>,
    /// What it may reach besides the usual, or may not.
    pub access: Access,
    /// Takes each line as it is printed.
    pub listener: Option<Listener<'a>>,
}

/// Changes to what a [`Job`] finds around it.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Access {
    /// Folders that it may write.
    pub writable: Vec<PathBuf>,
    /// Folders that it may not read, but for what is `readable` in them.
    pub hidden: Vec<PathBuf>,
    /// Folders that it may read.
    pub readable: Vec<PathBuf>,
    /// Shell lines to come before it, such as those that set variables.
    pub prelude: String,
    /// Variables with credentials, which reach it and no file.
    pub secrets: Vec<(String, Secret)>,
    /// Whether it may only read the folder that it runs in.
    pub is_read_only: bool,
    /// Variables that the team's settings give a value.
    #[doc(hidden)]
    pub variables: Vec<(String, String)>,
    /// Paths in the user's home that it also finds in its own. They must be readable or writable.
    #[doc(hidden)]
    pub linked_into_home: Vec<PathBuf>,
    /// The variables and paths that the settings ask for, and that no person has approved.
    #[doc(hidden)]
    pub awaiting_trust: Vec<String>,
    /// Whether its git writes to a folder that is thrown away afterwards, as installs and hooks need.
    #[doc(hidden)]
    pub has_private_git: bool,
    /// Whether the line runs a git hook. It then has a private git folder too.
    #[doc(hidden)]
    pub is_hook: bool,
    /// A hook that has just been run, and that the line's own git therefore leaves out.
    #[doc(hidden)]
    pub skipped_hook: Option<&'static str>,
    /// When to end it, if that is sooner than the team's deadline.
    #[doc(hidden)]
    pub deadline: Option<Duration>,
    /// What its log and its audit event are called, if it is no ordinary run of a check.
    #[doc(hidden)]
    pub name: Option<&'static str>,
}

/// How a [`Job`] went.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct RunOutput {
    /// Its exit code, or `None` if the deadline or a cancellation ended it.
    pub exit_code: Option<i32>,
    /// How far it was confined.
    pub confinement: Confinement,
    /// How long it took.
    pub took: Duration,
    /// What it printed.
    pub transcript: Transcript,
    /// What confinement kept from it, if it failed and that is the likely reason.
    pub likely_cause: Option<LikelyCause>,
    /// The credentials that it was given, in each form in which it may have written them to a file.
    #[doc(hidden)]
    pub secrets: Vec<Secret>,
}

/// The [`Executor`] that has the system confine each run.
#[derive(Clone, Debug)]
pub struct Confined {
    helper: PathBuf,
}

impl<'a> Job<'a> {
    /// A job with the usual deadline, which cannot be cancelled and cannot write to git.
    pub fn new(
        line: &'a str,
        sandbox: &'a Sandbox,
        git: &'a Git,
        home: &'a Path,
        log: &'a Path,
    ) -> Self {
        Self {
            line,
            sandbox,
            git,
            home,
            log,
            deadline: Duration::from_secs(600),
            cancelled: None,
            git_guard: None,
            access: Access::default(),
            listener: None,
        }
    }
}

impl RunOutput {
    /// The result of an unconfined run that printed `output` and took no time.
    ///
    /// This is for other implementations of [`Executor`]. They can set the other fields afterwards.
    pub fn new(exit_code: Option<i32>, output: &str) -> Self {
        // Reading from memory and writing to a sink cannot fail.
        let transcript = Transcript::record(output.as_bytes(), io::sink()).unwrap_or_default();
        Self {
            exit_code,
            confinement: Confinement::Unconfined,
            took: Duration::ZERO,
            transcript,
            likely_cause: None,
            secrets: Vec::new(),
        }
    }
}

impl Confined {
    /// `program` must call [`helper`] before it does anything else.
    pub fn new(program: PathBuf) -> Self {
        Self { helper: program }
    }

    fn supervise(&self, job: &Job<'_>, profile: &Profile, control: &Path) -> io::Result<RunOutput> {
        let started = Instant::now();
        let must_stop =
            || started.elapsed() > job.deadline || job.cancelled.is_some_and(|it| it.load(Relaxed));
        #[cfg(unix)]
        let relay = job
            .git_guard
            .map(|guard| relay::Relay::open(job, guard, profile, &self.helper, control))
            .transpose()?;
        #[cfg(unix)]
        let prelude = relay.as_ref().map_or("", |relay| &relay.prelude);
        #[cfg(not(unix))]
        let prelude = "";

        let (profile_path, script) = (control.join("profile.json"), control.join("tmp/.command"));
        fs::write(&profile_path, serde_json::to_vec(profile)?)?;
        fs::write(
            &script,
            [&confine::linking_commands(job), prelude, &job.access.prelude, job.line].concat(),
        )?;
        let log = fs::File::create(job.log)?;
        let (output, writer) = io::pipe()?;
        let mut child = {
            let mut command = Command::new(&self.helper);
            command
                .args([helper::FLAG, "supervise"])
                .arg(&self.helper)
                .args([helper::FLAG, "confine"]);
            command.arg(profile_path);
            // A copy of a snapshot is no working tree of git's.
            let has_private_git = job.access.has_private_git || job.access.is_hook;
            if cfg!(unix) && has_private_git && job.sandbox.exists() {
                let part = if job.access.is_hook { "hook" } else { "private-git" };
                command.arg(&self.helper).args([helper::FLAG, part]);
            }
            command.arg("bash").arg(script).current_dir(&job.sandbox.path);
            let secrets = job.access.secrets.iter().map(|(name, value)| (name, value.expose()));
            command.env_clear().envs(&profile.environment).envs(secrets);
            command.stdin(Stdio::piped()).stdout(writer.try_clone()?).stderr(writer).spawn()?
        };

        let (secrets, listener) = (&job.access.secrets, job.listener);
        let (is_printing, silence) = mpsc::channel::<()>();
        thread::scope(|scope| {
            let transcript = scope.spawn(move || {
                let _is_printing = is_printing;
                Transcript::record(Overheard::new(output, secrets, listener), log)
            });
            let status = loop {
                if must_stop() {
                    break None;
                } else if let Ok(Some(status)) = child.try_wait() {
                    break Some(status);
                }
                #[cfg(unix)]
                relay.iter().for_each(|relay| relay.serve(&must_stop));
                // The supervisor holds the output open to the last, so the end of that is the end of the run.
                if silence.recv_timeout(process::TICK) == Err(RecvTimeoutError::Disconnected) {
                    break Some(child.wait()?);
                }
            };
            // This closes the supervisor's stdin, which tells it to end the tree.
            child.wait()?;
            let transcript =
                transcript.join().map_err(|_| io::Error::other("the log was not written"))??;
            let exit_code = status.map(helper::exit_code);
            Ok(RunOutput {
                exit_code,
                confinement: profile.level,
                took: started.elapsed(),
                transcript,
                likely_cause: None,
                secrets: overheard::all_forms(&job.access.secrets),
            })
        })
    }
}

impl Executor for Confined {
    fn confinement(&self) -> Confinement {
        confine::probe(&self.helper)
    }

    fn run(&self, job: &Job<'_>) -> Result<RunOutput, Error> {
        confine::furnish_home(job)?;
        let control = control_folder().map_err(Error::Run)?;
        let temp = control.path().join("tmp");
        for folder in [&temp].into_iter().map(PathBuf::as_path).chain(job.log.parent()) {
            fs::create_dir_all(folder).map_err(Error::Run)?;
        }
        let profile = Profile::new(job, self.confinement(), &temp, &self.helper);
        let ran = self.supervise(job, &profile, control.path());
        relink(job.sandbox)?;
        let mut ran = ran.map_err(Error::Run)?;
        if ran.exit_code.is_some_and(|code| code != 0) {
            ran.likely_cause = LikelyCause::find(job, &profile);
        }
        Ok(ran)
    }

    fn start_self(&self, arguments: &[OsString]) -> Result<(), Error> {
        self.start_self_with(arguments, &Access::default())
    }

    fn start_self_with(&self, arguments: &[OsString], access: &Access) -> Result<(), Error> {
        let mut command = Command::new(&self.helper);
        // Any other credential keeps its name alone, so that a run that fails for it can say so.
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

/// The sandbox's `.git` file lies in a writable folder, so a run may have pointed it elsewhere.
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
