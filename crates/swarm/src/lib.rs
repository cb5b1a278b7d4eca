//! Agents that are each one Markdown file, and the programs that run them.
//!
//! A [`Roster`] holds the [`Agent`]s of a folder. A [`Runner`] carries out one's [`Task`] at a [`Site`],
//! which says what may be run and written there, and gives a [`Report`].
//!
//! ```
//! use pitcrew_swarm::{Agent, Mode};
//!
//! let agent = Agent::parse("---\nname: tester\ndescription: Use for: tests\npermissionMode: plan\n---\nBe thorough.")?;
//! assert_eq!((&*agent.name, &*agent.description, agent.mode), ("tester", "Use for: tests", Mode::Plan));
//! # Ok::<(), pitcrew_swarm::Fault>(())
//! ```

mod agent;
mod error;
mod fields;
mod gate;
mod roster;
mod runners;
mod site;
mod tools;

pub use agent::{Agent, Mode};
pub use error::{Error, Fault};
pub use gate::relay;
pub use roster::{LeftOut, Roster};
pub use runners::{Ending, Report, Runner, RunnerConfig, Task, runner, runner_names};
pub use site::{Launch, Site};
