//! A workspace that takes the place of pitcrew's source where CI builds it. The real build takes
//! minutes, and `cargo xtask install` makes it.

use std::fs;
use std::path::Path;

use anyhow::Result;

use crate::workspace;

/// Writes into `folder` a workspace whose program only starts `pitcrew`.
pub(super) fn write(folder: &Path, pitcrew: &Path, version: &str) -> Result<()> {
    let main = format!(
        "use std::os::unix::process::CommandExt;\n\
         fn main() {{ panic!(\"{{}}\", std::process::Command::new({pitcrew:?}).args(std::env::args().skip(1)).exec()) }}\n"
    );
    let package = format!("name = \"pitcrew\"\nversion = \"{version}\"\n");
    let ours = |name: &str| fs::read_to_string(workspace::root().join(name));
    let workspace = format!(
        "[workspace]\nresolver = \"3\"\nmembers = [\"crates/mcp-server\"]\n[workspace.package]\nversion = \"{version}\"\n"
    );
    for (name, text) in [
        ("Cargo.toml", workspace),
        ("Cargo.lock", format!("version = 4\n[[package]]\n{package}")),
        ("crates/mcp-server/Cargo.toml", format!("[package]\n{package}edition = \"2024\"\n")),
        ("crates/mcp-server/src/main.rs", main),
        ("rust-toolchain.toml", ours("rust-toolchain.toml")?),
        (".cargo/config.toml", ours(".cargo/config.toml")?),
    ] {
        let path = folder.join(name);
        fs::create_dir_all(path.with_file_name(""))?;
        fs::write(path, text)?;
    }
    Ok(())
}
