//! Real test runners, split into shards. `cargo xtask interop shards` installs those that the
//! ignored tests need.

mod calls;
mod cargo;
mod go;
mod javascript;
mod python;
mod suite;
