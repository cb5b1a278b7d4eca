//! The module `commands`.
