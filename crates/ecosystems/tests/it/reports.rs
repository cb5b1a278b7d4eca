//! The module `reports`.
