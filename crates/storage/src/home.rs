//! Expands `~` in a path.

use std::env;
use std::path::PathBuf;

/// `path` as a person writes it, with the home folder for a leading `~/`.
pub fn expand_home(path: &str) -> PathBuf {
    let from_home = path.strip_prefix("~/").and_then(|rest| Some(env::home_dir()?.join(rest)));
    from_home.unwrap_or_else(|| path.into())
}
