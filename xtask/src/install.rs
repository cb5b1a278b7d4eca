//! Gets pitcrew in each way that a user does, outside the checkout.
//!
//! The registry is a folder of vendored crates, to which ours are added as they would be published.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use pitcrew_testkit::Project;
use serde_json::json;
use sha2::{Digest, Sha256};

use crate::{peers, workspace};

const VERSION: &str = env!("CARGO_PKG_VERSION");
/// Each library that is meant to be embedded, with the rest of its line in a manifest.
const LIBRARIES: &[(&str, &str)] =
    &[("policy", ""), ("distiller", r#", default-features = false, features = ["rust"]"#)];

struct Outside {
    folder: tempfile::TempDir,
    target: PathBuf,
}

pub(crate) fn run() -> Result<()> {
    let outside =
        Outside { folder: tempfile::tempdir()?, target: workspace::target()?.join("install") };
    outside.publish()?;
    let root = workspace::root().display();
    outside.install("path", &["--path", &format!("{root}/crates/mcp-server")])?;
    outside.install("git", &["--git", &format!("file://{root}"), "pitcrew"])?;
    outside.install("registry", &["pitcrew"])?;
    LIBRARIES.iter().try_for_each(|(name, features)| outside.embed(name, features))
}

impl Outside {
    fn registry(&self) -> PathBuf {
        self.target.join("registry")
    }

    fn cargo(&self, subcommand: &str) -> Command {
        let mut cargo = workspace::cargo();
        cargo.current_dir(&self.folder).env("CARGO_TARGET_DIR", &self.target);
        cargo.env("CARGO_PROFILE_DEV_DEBUG", "false").env("CARGO_INCREMENTAL", "0");
        cargo.args([subcommand, "--quiet", "--config=source.crates-io.replace-with='vendored'"]);
        cargo.arg(format!("--config=source.vendored.directory='{}'", self.registry().display()));
        cargo
    }

    fn publish(&self) -> Result<()> {
        let vendor = ["vendor", "--locked", "--quiet", "--respect-source-config"];
        workspace::read(workspace::cargo().args(vendor).arg(self.registry()))?;
        let package = [
            "package",
            "--workspace",
            "--locked",
            "--no-verify",
            "--exclude=xtask",
            "--exclude=pitcrew-testkit",
        ];
        workspace::run(
            workspace::cargo().args(package).arg("--target-dir").arg(self.folder.path()),
        )?;
        for entry in self.folder.path().join("package").read_dir()? {
            let archive = entry?.path();
            if archive.extension().is_some_and(|it| it == "crate") {
                self.unpack(&archive)?;
            }
        }
        Ok(())
    }

    fn unpack(&self, archive: &Path) -> Result<()> {
        // The files get the present time, so that cargo does not take an earlier build for theirs.
        workspace::run(Command::new("tar").arg("-xmzf").arg(archive).current_dir(self.registry()))?;
        let sum: String =
            Sha256::digest(fs::read(archive)?).iter().map(|byte| format!("{byte:02x}")).collect();
        let folder = self.registry().join(archive.file_stem().context("a crate has a name")?);
        Ok(fs::write(
            folder.join(".cargo-checksum.json"),
            json!({"files": {}, "package": sum}).to_string(),
        )?)
    }

    fn install(&self, way: &str, source: &[&str]) -> Result<()> {
        let root = self.folder.path().join(way);
        workspace::run(
            self.cargo("install").args(["--locked", "--debug", "--root"]).arg(&root).args(source),
        )?;
        workspace::read(peers::command(&Project::new(&[]), &root.join("bin/pitcrew")).arg("demo"))?;
        println!("installed from the {way}, and ran the demo");
        Ok(())
    }

    fn embed(&self, name: &str, features: &str) -> Result<()> {
        let readme =
            fs::read_to_string(workspace::root().join(format!("crates/{name}/README.md")))?;
        let example = readme.split("```").find_map(|block| block.strip_prefix("rust\n"));
        let example = example.with_context(|| format!("the README of {name} has no example"))?;
        let project = self.folder.path().join(name);
        fs::create_dir_all(project.join("src"))?;
        fs::write(
            project.join("Cargo.toml"),
            format!(
                "[package]\nname = 'scratch'\nedition = '2024'\n[dependencies]\npitcrew-{name} = {{ version = '{VERSION}'{features} }}\n"
            ),
        )?;
        fs::write(
            project.join("src/main.rs"),
            format!(
                "fn main() -> Result<(), Box<dyn std::error::Error>> {{\n{example}Ok(())\n}}\n"
            ),
        )?;
        workspace::run(self.cargo("run").current_dir(&project))?;
        let tree = workspace::read(self.cargo("tree").current_dir(&project))?;
        ensure!(!tree.contains("tokio"), "{name} brings tokio:\n{tree}");
        println!("ran the README's example of {name}, with no tokio");
        Ok(())
    }
}
