//! Agents that are each one Markdown file, and the programs that run them.
//!
//! A [`Roster`] holds the [`Agent`]s of a folder. A [`Coder`], such as Claude Code, carries out an
//! agent's [`Task`] and returns a [`Report`]. It works in an [`Environment`], which decides what
//! may be run and written.
//!
//! ```
//! use pitcrew_swarm::{Agent, Mode};
//!
//! let agent = Agent::parse("---\nname: tester\ndescription: Use for: tests\npermissionMode: plan\n---\nBe thorough.")?;
//! assert_eq!((&*agent.name, &*agent.description, agent.mode), ("tester", "Use for: tests", Mode::Plan));
//! # Ok::<(), pitcrew_swarm::AgentFileError>(())
//! ```

mod agent;
mod coders;
mod environment;
mod error;
mod fields;
mod hook_server;
mod permissions;
mod roster;
mod tools;

pub use agent::{Agent, Mode};
pub use coders::{Coder, CoderConfig, Ending, Report, Task, coder, coder_names};
pub use environment::{Environment, Launch};
pub use error::{AgentFileError, Error};
pub use hook_server::relay;
pub use roster::{LeftOut, Roster};

// Earlier names, which stay for the code that uses them.
#[doc(hidden)]
pub use AgentFileError as Fault;
#[doc(hidden)]
pub use Coder as Runner;
#[doc(hidden)]
pub use CoderConfig as RunnerConfig;
#[doc(hidden)]
pub use Environment as Site;
#[doc(hidden)]
pub use coder as runner;
#[doc(hidden)]
pub use coder_names as runner_names;
