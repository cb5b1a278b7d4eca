//! Turns source text into a skeleton that keeps every signature whole.
//!
//! A [`Distiller`] takes text in some [`Language`] and returns a [`Skeleton`]: the same text with
//! each body replaced by its line numbers, and the [`Symbol`]s it declares. [`TreeSitter`] is the
//! implementation. For a file in no known language, or one refused with an [`Error`], [`excerpt`]
//! gives a bounded stand-in. [`public_api`] tells whether two versions of a file offer the same.
//!
//! ```
//! # #[cfg(feature = "rust")] {
//! use pitcrew_distiller::{Distiller, Language, TreeSitter};
//!
//! let source = "pub fn double(n: u32) -> u32 {\n    n * 2\n}\n";
//! let skeleton = TreeSitter::default().distill(Language::Rust, source)?;
//!
//! assert_eq!(skeleton.text, "pub fn double(n:u32)->u32{L1-3}\n");
//! assert_eq!(skeleton.symbols[0].name, "double");
//! assert_eq!(skeleton.symbols[0].lines, 1..=3);
//! # }
//! # Ok::<(), pitcrew_distiller::Error>(())
//! ```
//!
//! The crate is synchronous and reads no files. Each language is a Cargo feature, on by default:
//! `typescript` (with TSX), `javascript`, `rust`, `python`, `go`, `java`, `csharp`, `kotlin`, `c`,
//! `cpp`, `ruby`, `php` and `swift`.

mod access;
mod api;
mod comment;
mod distiller;
mod draft;
mod error;
mod excerpt;
mod grammar;
mod language;
mod layout;
mod limits;
mod parser;
mod signature;
mod skeleton;
mod syntax;
mod text;
mod tree;
mod visit;
mod walk;

#[doc(hidden)]
pub use crate::tree::with_tree;
pub use crate::{
    api::{ApiItem, PublicApi, public_api},
    distiller::{Distiller, TreeSitter},
    error::Error,
    excerpt::excerpt,
    language::Language,
    limits::MAX_SOURCE_BYTES,
    skeleton::{Skeleton, Symbol, SymbolKind},
};
