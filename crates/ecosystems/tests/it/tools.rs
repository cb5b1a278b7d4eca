//! The module `tools`.
