//! A ticket's git commit, made with the repository's hooks.

use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use pitcrew_agent_core::text::{clip, one_line};
use pitcrew_matrix_loop::HostError;

use crate::Error;
use crate::runner::Run;
use crate::workshop::Workshop;

const MAX_REFUSAL_CHARS: usize = 1500;

/// Commits what is staged in the ticket's sandbox.
pub(super) fn commit(workshop: &Workshop, message: &str) -> Result<(), HostError> {
    workshop.set_up()?;
    // A team may deny its coders `git commit` so that they come here. What hooks call is judged.
    let is_ours = AtomicBool::new(true);
    let guard = |line: &str, folder: &Path| match is_ours.swap(false, Relaxed) {
        true => Ok(()),
        false => workshop.guard_git(line, folder),
    };
    let line = format!("git commit --message={}", shlex::try_quote(&message.replace('\0', ""))?);
    let (ran, log) = workshop
        .runner
        .run(Run { git_guard: Some(&guard), ..Run::new("commit", &line, &workshop.sandbox) })?;
    if ran.exit_code == Some(0) {
        return Ok(());
    }
    if let Some(locked) = pitcrew_sandbox::Error::of_lock_in(&ran.transcript.tail) {
        return Err(locked.into());
    }
    let output = clip(&one_line(&ran.transcript.tail), MAX_REFUSAL_CHARS).into_owned();
    Err(Error::CommitRefused { output, log }.into())
}
