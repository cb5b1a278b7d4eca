//! Source text in, skeleton out.
