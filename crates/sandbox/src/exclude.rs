//! Keeping pitcrew's own files, and what tools leave behind, out of git's lists without touching a tracked file.

use std::fs;

use pitcrew_agent_core::{RepoPath, TicketKey};
use pitcrew_ecosystems::tools;
use pitcrew_storage::write_atomic;

use crate::{Error, Git, Repo, Sandbox};

const PLANS: &str = "/.mcp-plan-*.md";

/// The options with which `git ls-files` passes over what tools leave behind, such as a build folder.
pub(crate) fn litter_options() -> Vec<String> {
    tools::all(|tools| tools.litter).map(|it| format!("--exclude={it}")).collect()
}

/// Excludes the plans, and `sandbox` itself if it lies in its checkout.
pub(crate) fn hide(repo: &Repo, sandbox: &Sandbox) -> Result<(), Error> {
    let nested = sandbox.path.strip_prefix(&sandbox.checkout).ok().and_then(RepoPath::new);
    let nested = nested.map(|path| format!("/{}/", literal(path.as_str())));
    let path = repo.common_dir.join("info/exclude");
    // The user's lines stay byte for byte, in whatever encoding they have.
    let old = match fs::read(&path) {
        Err(cause) if cause.kind() == std::io::ErrorKind::NotFound => Vec::new(),
        old => old.map_err(|cause| pitcrew_storage::Error::Read { path: path.clone(), cause })?,
    };
    let mut new = old.clone();
    for pattern in [PLANS].into_iter().chain(nested.as_deref()) {
        if !old.split(|&byte| byte == b'\n').any(|line| line.trim_ascii() == pattern.as_bytes()) {
            new.extend(new.last().filter(|&&last| last != b'\n').map(|_| b'\n'));
            new.extend(pattern.bytes().chain([b'\n']));
        }
    }
    if new != old {
        write_atomic(&path, new)?;
    }
    Ok(())
}

/// A warning if the project's own `.gitignore` keeps the plans from being ignored, as `!*.md` does.
pub(crate) fn warning_if_not_ignored(
    git: &Git,
    sandbox: &Sandbox,
    key: &TicketKey,
) -> Result<Option<String>, Error> {
    let plan = PLANS.replace('*', key.as_str()).replace('/', "");
    let is_ignored = !git.run(&sandbox.tree(), &["check-ignore", "--", &plan])?.is_empty();
    Ok((!is_ignored)
        .then(|| format!("git would commit {plan}; add {PLANS} to the end of .gitignore")))
}

/// The pattern, as in `.gitignore`, that matches only `path`.
pub(crate) fn literal(path: &str) -> String {
    path.chars().flat_map(|c| "\\*?[ ".contains(c).then_some('\\').into_iter().chain([c])).collect()
}
