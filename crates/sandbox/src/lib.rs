//! A git worktree for each ticket, so that ticket work never touches the user's checkout.
//!
//! A [`Repo`] is found from any folder in it. [`Worktrees`] makes and finds its [`Sandbox`]es. gix
//! reads the repository; whatever needs the `git` program goes through the one gateway, [`Git`].
//! An [`Executor`] runs a coder's commands in a sandbox, confined.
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

mod base;
mod branches;
mod cleanup;
mod clone;
mod confine;
mod error;
mod exclude;
mod facts;
mod git;
mod hooks;
mod include;
mod layout;
mod network;
mod operation;
mod process;
mod reflog;
mod refs;
mod registry;
#[doc(hidden)]
pub mod relocate;
mod repo;
mod retire;
mod run;
mod snapshots;
mod ssh;
mod submodules;
mod sync;
mod trash;
mod tree;
mod worktrees;

pub use base::BaseMovement;
pub use branches::{Branch, Branches};
pub use cleanup::remove_folder;
#[doc(hidden)]
pub use clone::{Cloner, disk_bytes};
pub use confine::Confinement;
#[doc(hidden)]
pub use confine::{fill_home, users_settings};
pub use error::Error;
pub use facts::Facts;
pub use git::{Git, GitCall};
#[doc(hidden)]
pub use hooks::Hook;
pub use layout::{Layout, real_path};
#[doc(hidden)]
pub use network::{Network, Reach};
pub use process::{find_program, is_installed};
pub use registry::Sandbox;
pub use repo::Repo;
#[doc(hidden)]
pub use retire::Removal;
pub use retire::Unfinished;
#[doc(hidden)]
pub use run::Isolation;
pub use run::{
    Access, Confined, Executor, GitGuard, Job, LikelyCause, Listener, RunOutput, Transcript, helper,
};
#[doc(hidden)]
pub use snapshots::{BranchSpan, LocalEntry, SubmoduleMove};
pub use snapshots::{Builds, Edit, Mirror, Snapshots};
#[doc(hidden)]
pub use ssh::ssh_host;
#[doc(hidden)]
pub use sync::{Conflict, ConflictKind, SyncMode, SyncReport, SyncStatus};
pub use trash::Trash;
pub use tree::Tree;
pub use worktrees::{Opened, Origin, Sandboxes, Worktrees};

// Earlier names, which stay for the code that uses them.
#[doc(hidden)]
pub use RunOutput as Ran;
