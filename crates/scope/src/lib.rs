//! The files that a ticket is about, made to fit a budget.
//!
//! A [`Scope`] looks at one working tree. It [finds](Scope::find) the files that a text names, by
//! path or by symbol, and [packs](Scope::pack) them into a [`Context`]: small files whole, large
//! ones as skeletons.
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

mod mentions;
mod pack;
mod paths;
mod related;
mod scope;
mod symbols;

pub use pack::{Context, Form, Piece};
pub use scope::{Found, Scope};
