//! What each AI editor says to a hook, and how it wants to be answered.
//!
//! A [`Dialect`] reads an editor's payload as an [`Event`], and words an [`Answer`] for it.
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

mod claude;
mod codex;
mod gemini;
mod hook;

pub use hook::{Action, Answer, Dialect, Event, Unreadable};

/// The dialect of the editor with this id.
pub fn dialect(editor: &str) -> Option<&'static dyn Dialect> {
    match editor {
        "claude" => Some(&claude::ClaudeCode),
        "codex" => Some(&codex::Codex),
        "gemini" => Some(&gemini::Gemini),
        _ => None,
    }
}
