//! Files that two processes can share, and that a crash cannot leave half written.
//!
//! A [`Store`] keeps one versioned JSON value, changed under a [`Lock`] and replaced with
//! [`write_atomic`]. A [`Journal`] is its append-only counterpart. Files that people write are read
//! with [`read_text`], through a [`Root`] when their names come from outside.
//!
//! ```
//! use pitcrew_storage::{Format, Store};
//!
//! #[derive(Default, serde::Serialize, serde::Deserialize)]
//! struct Laps {
//!     count: u32,
//! }
//!
//! impl Format for Laps {
//!     const VERSION: u32 = 1;
//! }
//!
//! let folder = tempfile::tempdir()?;
//! let store = Store::<Laps>::at(folder.path().join("laps.json"));
//! store.update(|laps| laps.count += 1)?;
//! assert_eq!(store.load()?.count, 1);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod atomic;
mod error;
mod home;
mod journal;
mod lock;
mod root;
mod store;
mod text;

pub use atomic::write_atomic;
pub use error::Error;
pub use home::expand_home;
pub use journal::Journal;
pub use lock::Lock;
pub use root::Root;
pub use store::{Format, Store};
pub use text::{read_output, read_text};
