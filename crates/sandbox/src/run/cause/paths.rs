//! A refused path as the cause of a failure.
//!
//! The system does not say what it refused, so the paths come from the run's error messages. One
//! counts only if the profile does keep it from the run, and the user could reach it outside.

use std::env;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use pitcrew_agent_core::text;
use regex::Regex;

use super::LikelyCause;
use crate::confine::Profile;
use crate::{Confinement, Job, real_path};

/// These lists are in lower case, as the lines are when they are compared.
const REFUSALS: &[&str] =
    &["permission denied", "eacces", "operation not permitted", "eperm", "read-only file system"];
const ABSENCES: &[&str] =
    &["no such file", "enoent", "not found", "doesn't exist", "does not exist"];
const NO_TERMINAL: &[&str] =
    &["out of pty devices", "openpty", "forkpty", "pseudo-terminal", "/dev/pts", "pty.fork"];
/// Cargo names the path this many lines above the system's message.
const LINES_ABOVE: usize = 3;
const MAX_MESSAGES: usize = 200;
const MAX_PATH_CHARS: usize = 200;

pub(super) fn refused(job: &Job<'_>, profile: &Profile, lines: &[&str]) -> Option<LikelyCause> {
    let lacks_terminals = cfg!(target_os = "linux")
        && !profile.has_namespace
        && !profile.may_write(Path::new("/dev/pts"));
    if lacks_terminals && lines.iter().any(|line| has_any(line, NO_TERMINAL)) {
        let cause = "The run could not open a pseudo-terminal, since this system allows pitcrew \
                     no mount namespace in which to keep it apart from the user's terminals.";
        let setting = "`sandbox.writable` to [\"/dev/pts\"], which opens those too,";
        return Some(LikelyCause::with_setting(job, cause.to_owned(), "/dev/pts", setting));
    }
    let in_messages = |words: &'static [&str]| {
        let messages = (0..lines.len()).filter(move |&index| has_any(lines[index], words));
        messages.take(MAX_MESSAGES).filter_map(|index| path_of_message(job, &lines[..=index]))
    };
    in_messages(REFUSALS)
        .find_map(|path| of_refusal(job, profile, &path))
        .or_else(|| in_messages(ABSENCES).find_map(|path| of_absence(job, profile, &path)))
}

fn of_refusal(job: &Job<'_>, profile: &Profile, path: &Path) -> Option<LikelyCause> {
    if profile.may_write(path) || path.starts_with("/proc") || path.starts_with("/sys") {
        return None;
    }
    if path.starts_with(&job.git.repo.common_dir) {
        return Some(LikelyCause {
            cause: format!("The run may not write {}, in the shared git folder.", shown(path)),
            remedy: "Call `git` in the command line itself, and not from a script or a wrapper. \
                     A test that writes to git needs a repository of its own."
                .to_owned(),
        });
    }
    if path.exists() && !profile.may_read(path) {
        return Some(unreadable(job, path));
    }
    let existing = path.ancestors().find(|folder| folder.exists())?;
    if !user_may_write(existing) {
        return None;
    }
    // Allowing the folder also covers the next file that the run writes there. But we never suggest
    // the whole home or checkout.
    let is_too_wide = |folder: &Path| {
        job.git.repo.common_dir.starts_with(folder)
            || env::home_dir().is_some_and(|home| home.starts_with(folder))
    };
    let folder = path.parent().filter(|folder| !path.exists() && !is_too_wide(folder));
    let granted = folder.unwrap_or(path);
    let cause = format!("The run may not write {}, which is outside the sandbox.", shown(path));
    let setting = format!("`sandbox.writable` to [{:?}]", shown(granted));
    Some(LikelyCause::with_setting(job, cause, &granted.to_string_lossy(), &setting))
}

/// A path that is missing only because of confinement. The run's home lacks what is in the user's
/// home. With a mount namespace, a hidden path is missing too.
fn of_absence(job: &Job<'_>, profile: &Profile, path: &Path) -> Option<LikelyCause> {
    if let Ok(inner) = path.strip_prefix(real_path(job.home)) {
        let users_own = env::home_dir()?.join(inner);
        let is_only_there = !path.exists() && users_own.exists();
        return is_only_there.then(|| unreadable(job, &users_own));
    }
    let is_covered = profile.level == Confinement::Namespace && !profile.may_read(path);
    (is_covered && path.exists()).then(|| unreadable(job, path))
}

fn unreadable(job: &Job<'_>, path: &Path) -> LikelyCause {
    let cause = format!("The run may not read {}, which is hidden from it.", shown(path));
    let setting = format!("`sandbox.readable` to [{:?}]", shown(path));
    LikelyCause::with_setting(job, cause, &path.to_string_lossy(), &setting)
}

/// The path that the last of `lines` is about. Of several paths in a line the last is taken, since
/// the first may be the program that complains.
fn path_of_message(job: &Job<'_>, lines: &[&str]) -> Option<PathBuf> {
    static PATH: LazyLock<Regex> = LazyLock::new(|| {
        let quoted = r#"['"`‘]((?:\.\.)?/[^'"`’]+)['"`’]"#;
        let bare = r#"(?:^|[ =(])((?:\.\.)?/[^ '"`:,()]+)"#;
        Regex::new(&format!("{quoted}|{bare}")).expect("it is tested")
    });
    let stands_alone = lines.last()?.contains("(os error");
    let searched = if stands_alone { 1 + LINES_ABOVE } else { 1 };
    let found = lines.iter().rev().take(searched).find_map(|it| PATH.captures_iter(it).last())?;
    let (_, [path]) = found.extract();
    Some(real_path(&job.sandbox.path.join(path)))
}

fn has_any(line: &str, words: &[&str]) -> bool {
    let line = line.to_ascii_lowercase();
    words.iter().any(|word| line.contains(word))
}

/// `path` as it is written in the settings.
fn shown(path: &Path) -> String {
    let home = env::home_dir().map(|home| real_path(&home));
    let written = match home.and_then(|home| path.strip_prefix(home).ok()) {
        Some(inner) => format!("~/{}", inner.display()),
        None => path.display().to_string(),
    };
    text::clip(&text::one_line(&written), MAX_PATH_CHARS).into_owned()
}

#[cfg(unix)]
fn user_may_write(path: &Path) -> bool {
    rustix::fs::access(path, rustix::fs::Access::WRITE_OK).is_ok()
}

#[cfg(not(unix))]
fn user_may_write(path: &Path) -> bool {
    path.metadata().is_ok_and(|metadata| !metadata.permissions().readonly())
}
