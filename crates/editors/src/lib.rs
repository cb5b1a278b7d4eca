//! How each AI editor is configured, what it says to a hook, and how it wants to be answered.
//!
//! An [`Editor`] names the [`ConfigFile`]s that register pitcrew with it on a [`Machine`]. Its
//! [`Dialect`] reads a hook's payload as an [`Event`], and words an [`Answer`] for it.
//!
//! ```
//! use pitcrew_editors::{Action, Answer, dialect};
//!
//! let claude = dialect("claude").unwrap();
//! let payload = r#"{"hook_event_name": "PreToolUse", "tool_name": "Bash", "tool_input": {"command": "ls"}}"#;
//! let event = claude.event(payload)?;
//! assert_eq!(event.action, Action::Run(vec!["ls".into()]));
//! assert!(claude.answer(&Answer::Deny("No.".into())).to_string().contains("deny"));
//! # Ok::<(), pitcrew_editors::Unreadable>(())
//! ```

mod config;
mod editors;
mod hook;
mod install;
mod machine;

pub use config::{Change, ConfigFile, Refusal};
pub use editors::{EDITORS, Editor, dialect, editor};
pub use hook::{Action, Answer, Dialect, Event, Unreadable};
pub use install::Install;
pub use machine::{Machine, System};
