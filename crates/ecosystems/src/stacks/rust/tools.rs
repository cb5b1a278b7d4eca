//! Where Cargo and rustup keep things.

use crate::tools::{HomeFile, ToolHome, Tools};

pub(super) const TOOLS: Tools = Tools {
    homes: &[ToolHome::new("RUSTUP_HOME", ".rustup")],
    folders_with_credentials: &[".cargo"],
    settings_files: &[in_cargo_home(".cargo/config.toml")],
    dropped_settings: &["build-dir", "rustc-wrapper", "target-dir"],
    credentials_files: &[
        in_cargo_home(".cargo/credentials"),
        in_cargo_home(".cargo/credentials.toml"),
    ],
    looked_up_files: &[
        ".cargo/config.toml",
        ".cargo/config",
        "Cargo.toml",
        "clippy.toml",
        "rust-toolchain.toml",
        "rustfmt.toml",
    ],
    dropped_variables: &["CARGO_HOME", "CARGO_TARGET_DIR", "RUSTC_WRAPPER"],
    litter: &["/target/"],
    cache_folders: &["target"],
    generated_folders: &["target"],
    ..Tools::NONE
};

const fn in_cargo_home(path: &'static str) -> HomeFile {
    HomeFile::at(path).moved_by("CARGO_HOME")
}
