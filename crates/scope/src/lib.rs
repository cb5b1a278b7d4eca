//! The files that a ticket is about, ranked and made to fit a budget. There is no model in it.
//!
//! A [`Scope`] looks at one working tree. It [finds](Scope::find) the files for a text, each with its
//! reason, and [packs](Scope::pack) them into a [`Context`]: the best functions whole, the next files
//! as skeletons, and the rest as paths. A [`Cache`] and a [`History`] make it quicker and better.
//!
//! ```
//! use pitcrew_agent_core::RepoPath;
//! use pitcrew_scope::Scope;
//!
//! let folder = tempfile::tempdir()?;
//! std::fs::write(folder.path().join("cart.rs"), "pub fn total_price() {}\n")?;
//! let root = pitcrew_storage::Root::open(folder.path())?;
//! let files = Vec::from_iter(RepoPath::new("cart.rs"));
//! let distiller = pitcrew_distiller::TreeSitter::default();
//!
//! let scope = Scope::new(&root, &files, &distiller);
//! let context = scope.pack(&scope.find("Round `total_price` to cents"), 1000);
//! assert_eq!(context.pieces[0].why, "declares `total_price`");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod back_end;
mod cache;
mod candidates;
mod definitions;
mod history;
mod index;
mod mentions;
mod noise;
mod pack;
mod passages;
mod paths;
mod query;
mod rank;
mod scope;
mod show;
mod terms;

pub use cache::Cache;
pub use history::History;
pub use pack::{Context, Form, Piece};
pub use scope::{Found, Hit, Scope};
