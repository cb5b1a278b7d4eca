//! Judges the shell commands and file writes of an AI coder.
//!
//! A [`CommandPolicy`] takes a command line and its [`Context`], and gives a [`Verdict`]: allow, ask
//! or deny, with the rule, the deciding word and a safe alternative. [`Policy`] is the
//! implementation. It parses the line as bash would, judges every command and redirect in it, and
//! keeps the worst verdict. What it does not understand is ask.
//!
//! ```
//! use pitcrew_policy::{CommandPolicy, Context, Decision, Policy};
//!
//! let mut context = Context::new(".");
//! context.git.branch = Some("feature/SHOP-1".into());
//! let policy = Policy::default();
//!
//! assert_eq!(policy.command("cargo test 2>&1 | tail", &context).decision, Decision::Allow);
//!
//! let verdict = policy.command("cargo test && git push origin HEAD:main", &context);
//! assert_eq!((verdict.decision, verdict.rule), (Decision::Deny, "push-to-base"));
//! assert_eq!(verdict.word, "HEAD:main");
//! ```
//!
//! It runs nothing. It reads folders and links, to expand globs and to see where a path leads, and
//! files such as the `Makefile`, to see which tasks the project declares.

mod builtins;
mod call;
mod context;
mod expand;
mod glob;
mod judge;
mod manifests;
mod names;
mod options;
mod paths;
mod policy;
mod programs;
mod properties;
mod rule;
mod syntax;
mod table;
mod team;
mod variables;
mod verdict;
mod walk;

pub use context::{Context, GitContext};
pub use policy::{CommandPolicy, Policy};
pub use syntax::simple_commands;
pub use team::InvalidPattern;
pub use verdict::{Decision, Verdict};
