//! A ticket's git commit, made with the repository's hooks.
//!
//! The pre-commit hook may reformat files, so it runs first and by itself, and the loop checks what
//! it leaves. Git then makes the commit with the other hooks, none of which can change the content.

use std::path::{Path, PathBuf};
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::{env, fs};

use pitcrew_agent_core::secret;
use pitcrew_agent_core::text::{clip, one_line};
use pitcrew_ecosystems::quote;
use pitcrew_ecosystems::tools::{HOOK_MANAGERS, own_source_first};
use pitcrew_matrix_loop::HostError;
use pitcrew_sandbox::{Access, Hook, RunOutput};

use crate::error::Error;
use crate::runtime::confined::RunSpec;
use crate::runtime::install;
use crate::runtime::session::SandboxSession;

const PRE_COMMIT: &str = "pre-commit";
const POST_COMMIT: &str = "post-commit";
const COMMIT_HOOKS: &[&str] = &[PRE_COMMIT, "prepare-commit-msg", "commit-msg", POST_COMMIT];
const MAX_REFUSAL_CHARS: usize = 1500;

/// Runs the pre-commit hook on what is staged, if there is one, and gives the warnings about it.
pub(super) fn run_pre_commit(session: &SandboxSession) -> Result<Vec<String>, HostError> {
    // The install may be what makes the hooks.
    install::ensure(session)?;
    let sandbox = &session.sandbox;
    let Some(hook) = sandbox.hooks()?.remove(PRE_COMMIT).filter(|hook| hook.is_executable) else {
        return Ok(Vec::new());
    };
    let mut access = Access::default();
    access.is_hook = true;
    access.readable.extend(hook.path.parent().map(Path::to_owned));
    access.prelude =
        own_source_first(&sandbox.path, &sandbox.tree().files(&session.workspace.git())?);
    let complaint = quote(&Hook::failure_line(PRE_COMMIT));
    let line =
        format!("{} || {{ echo {complaint}; exit 1; }}", quote(&hook.path.to_string_lossy()));
    let (ran, log) =
        session.shell.run(RunSpec { access, ..RunSpec::new(PRE_COMMIT, &line, sandbox) })?;
    if ran.exit_code == Some(0) { Ok(skips(&log)) } else { Err(refusal(&ran, log)) }
}

/// Commits what is staged in the ticket's sandbox, and names each hook that did not do its work.
pub(super) fn commit(
    session: &SandboxSession,
    message: &str,
    is_empty: bool,
) -> Result<Vec<String>, HostError> {
    install::ensure(session)?;
    // A team may deny its coders `git commit` so that they come here. What hooks call is judged.
    let is_ours = AtomicBool::new(true);
    let guard = |line: &str, folder: &Path| match is_ours.swap(false, Relaxed) {
        true => Ok(()),
        false => session.guard_git(line, folder),
    };
    let options = if is_empty { "--allow-empty " } else { "" };
    let line = format!("git commit {options}--message={}", quote(message));
    let mut run = RunSpec::new("commit", &line, &session.sandbox);
    run.git_guard = Some(&guard);
    run.access.skipped_hook = Some(PRE_COMMIT);
    let (ran, log) = session.shell.run(run)?;
    if ran.exit_code != Some(0) {
        return Err(refusal(&ran, log));
    }
    let mut warnings = skips(&log);
    if ran.transcript.tail.contains(&Hook::failure_line(POST_COMMIT)) {
        warnings.push(format!("the {POST_COMMIT} hook failed (log: {})", log.display()));
    }
    warnings.extend(inactive_hooks(session)?);
    Ok(warnings)
}

fn refusal(ran: &RunOutput, log: PathBuf) -> HostError {
    let printed = &ran.transcript.tail;
    if let Some(locked) = pitcrew_sandbox::Error::of_lock_in(printed) {
        return locked.into();
    }
    // Long output is cut at its end, where the name of the hook is. So that goes first.
    let failure_lines = COMMIT_HOOKS.iter().map(|name| Hook::failure_line(name));
    let failure = failure_lines.into_iter().find(|line| printed.contains(line));
    let said = one_line(&secret::redact(printed));
    let mut output = match failure {
        Some(failure) => format!("{failure} {}", said.replace(&failure, "").trim()),
        None if ran.exit_code.is_none() => format!("A hook ran past the deadline. {said}"),
        None => said,
    };
    output = clip(output.trim(), MAX_REFUSAL_CHARS).into_owned();
    if let Some(cause) = &ran.likely_cause {
        output += &format!(" {cause} {}", cause.remedy());
    }
    Error::CommitRefused { output, log }.into()
}

/// A warning for each hook manager that says in `log` that it has done nothing.
fn skips(log: &Path) -> Vec<String> {
    let printed = fs::read_to_string(log).unwrap_or_default();
    let mut warnings = Vec::new();
    for manager in HOOK_MANAGERS {
        let is_skip = |line: &&str| manager.skip_messages.iter().any(|it| line.contains(it));
        if let Some(line) = printed.lines().find(is_skip) {
            let said = clip(line.trim(), MAX_REFUSAL_CHARS);
            warnings.push(format!("the hooks of {} did not run: {said}", manager.name));
        }
    }
    warnings
}

/// A warning for each hook that the repository has, and that git would not run in the checkout either.
fn inactive_hooks(session: &SandboxSession) -> Result<Vec<String>, Error> {
    let mut hooks = session.sandbox.hooks()?;
    hooks.retain(|name, _| COMMIT_HOOKS.contains(&name.as_str()));
    let mut warnings = Vec::new();
    for (name, hook) in hooks.iter().filter(|(_, hook)| !hook.is_executable) {
        let path = hook.path.display();
        warnings.push(format!("the {name} hook did not run, since {path} is not executable"));
    }
    // Git LFS installs a post-commit hook, which says nothing about the others.
    let is_installed = hooks.keys().any(|name| name != POST_COMMIT);
    for manager in HOOK_MANAGERS {
        let is_there = |file: &&&str| session.sandbox.path.join(file).is_file();
        let Some(file) = manager.settings_files.iter().find(is_there) else { continue };
        let is_off = |switch: &&str| env::var_os(switch).is_some_and(|value| value == "0");
        if !is_installed {
            warnings.push(format!(
                "the hooks in {file} did not run, since they are not installed. `{}` in the checkout installs them",
                manager.install
            ));
        } else if let Some(switch) = manager.switch.filter(is_off) {
            warnings.push(format!("the hooks in {file} did not run, since {switch} is 0"));
        }
    }
    Ok(warnings)
}
