//! pitcrew in a terminal: its commands, and how their results look.
//!
//! [`parse`] turns arguments into an [`Invocation`]. A [`Command`] runs here; serving is left to the
//! binary, since this crate knows nothing of MCP.
//!
//! ```
//! use pitcrew_cli::{Invocation, parse};
//!
//! assert!(matches!(parse(["pitcrew", "mcp", "serve"]), Ok(Invocation::Serve(_))));
//! assert!(matches!(parse(["pitcrew", "do", "SHOP-1"]), Ok(Invocation::Run(_))));
//! ```

mod arguments;
mod commands;
mod exit;
mod help;
mod input;
mod interrupt;
mod line;
mod output;
mod paint;
mod serve;
mod wizard;

pub use arguments::{Command, Invocation, parse};
pub use exit::fail;
pub use interrupt::until_interrupted;
pub use serve::{Serve, ToolSet};
