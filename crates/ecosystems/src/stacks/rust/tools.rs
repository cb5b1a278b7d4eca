//! Where Cargo and rustup keep things.

use std::path::Path;

use crate::tools::{AheadBuild, Cloning, HomeFile, ReusedBuild, ToolHome, Tools, Value};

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
    mirror_variables: &["CARGO_REGISTRIES_CRATES_IO_INDEX"],
    proxy_variables: &["CARGO_HTTP_PROXY"],
    shared_caches: &[".cargo/registry", ".cargo/git"],
    is_install_movable: true,
    run_variables: &[("CARGO_HOME", Value::InCommonHome(".cargo"))],
    ahead_builds: &[build_of("cargo test "), build_of("cargo nextest run ")],
    reused_builds: &[ReusedBuild {
        folder: "target",
        mark: ".rustc_info.json",
        choose,
        step_logs: ("debug/build", "output"),
        has_fixed_path,
    }],
    ..Tools::NONE
};

const fn build_of(start: &'static str) -> AheadBuild {
    AheadBuild { start, option: "--no-run", needs_common_home: true }
}

const fn in_cargo_home(path: &'static str) -> HomeFile {
    HomeFile::at(path).moved_by("CARGO_HOME")
}

/// A build script may hand a path to the compiler in a variable.
fn has_fixed_path(output: &str, path: &str) -> bool {
    output.lines().any(|line| line.contains(":rustc-env=") && line.contains(path))
}

/// rustc replaces a library and never edits one. Programs are linked again in any case, and what is
/// kept for incremental builds holds only in its own tree.
fn choose(path: &Path) -> Cloning {
    let is_compiled = path.parent().is_some_and(|it| it.ends_with("deps"));
    match path.extension().and_then(|it| it.to_str()) {
        Some("rlib" | "rmeta") if is_compiled => Cloning::HardLink,
        None if is_compiled || path.ends_with("incremental") || path.ends_with("examples") => {
            Cloning::Skip
        }
        _ => Cloning::Copy,
    }
}
