//! A git worktree for each ticket, so that ticket work never touches the user's checkout.
//!
//! A [`Repo`] is found from any folder in it. [`Worktrees`] makes and finds its [`Sandbox`]es. gix
//! reads the repository; whatever needs the `git` program goes through the one gateway, [`Git`].
//!
//! ```
//! use pitcrew_sandbox::{Git, Layout, Repo, Sandboxes, Worktrees};
//!
//! # let project = pitcrew_testkit::Project::new(&[("README.md", "Shop")]);
//! let repo = Repo::discover(&project.path())?;
//! let worktrees = Worktrees::new(Git::new(&repo));
//! let opened = worktrees.open(&"SHOP-1".parse()?, &Layout::default())?;
//! assert_eq!(opened.sandbox.branch, "feature/SHOP-1");
//! assert!(opened.sandbox.path.ends_with("sandbox-SHOP-1"));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod error;
mod exclude;
mod git;
mod include;
mod layout;
mod process;
mod refs;
mod registry;
mod repo;
mod tree;
mod worktrees;

pub use error::Error;
pub use git::{Git, GitCall};
pub use layout::Layout;
pub use registry::Sandbox;
pub use repo::Repo;
pub use tree::Tree;
pub use worktrees::{Opened, Origin, Sandboxes, Worktrees};
