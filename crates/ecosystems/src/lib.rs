//! What pitcrew knows about each stack, such as Rust or Python. This crate is internal to pitcrew,
//! and its items may change in any release. It reads no file and starts no program.
//!
//! Each stack is one module in `stacks`, and one entry in the list there. The other modules ask
//! every stack in that list one kind of question:
//!
//! - [`commands`]: how is this project installed and tested?
//! - [`tools`]: which folders and variables do its tools use?
//! - [`conventions`]: what does it call its lockfiles and its settings files?
//! - [`paths`]: is this file source code, and does it belong to the tests?
//! - [`source`]: where are the tests, skips and assertions in this file?
//! - [`code`]: which functions does it have, and how is one made wrong on purpose?
//! - [`runners`] and [`reports`]: how does a run give a result for each test?
//!
//! ```
//! use pitcrew_ecosystems::reports::{self, Outcome};
//!
//! let results = reports::printed("running 1 test\ntest cart::adds ... ok\n");
//! assert_eq!((results[0].name().as_str(), results[0].outcome), ("cart > adds", Outcome::Passed));
//! ```

#[doc(hidden)]
pub mod code;
#[doc(hidden)]
pub mod commands;
#[doc(hidden)]
pub mod conventions;
mod files;
#[doc(hidden)]
pub mod paths;
pub mod reports;
#[doc(hidden)]
pub mod runners;
#[doc(hidden)]
pub mod source;
mod stacks;
#[doc(hidden)]
pub mod tools;

use regex::Regex;

#[doc(hidden)]
pub use crate::files::Files;
#[doc(hidden)]
pub use crate::stacks::javascript::front_end;

/// Quotes `word` so that a shell reads it as one word of plain text.
#[doc(hidden)]
pub fn quote(word: &str) -> String {
    shlex::try_quote(&word.replace('\0', "")).expect("it holds no NUL").into_owned()
}

/// Compiles one of our own patterns. With ASCII classes that takes a fraction of the time.
#[doc(hidden)]
pub fn regex(pattern: &str) -> Regex {
    let ascii = pattern
        .replace(r"\b", r"(?-u:\b)")
        .replace(r"\w", "[0-9A-Za-z_]")
        .replace(r"\s", r"[\ \t]");
    Regex::new(&ascii).expect("the patterns are tested")
}
