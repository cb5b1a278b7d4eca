//! Claude Desktop, whose chat has no hooks.

use std::path::PathBuf;

use crate::config::Json;
use crate::{ConfigFile, Editor, Install, Machine, System};

pub(crate) struct ClaudeDesktop;

impl Editor for ClaudeDesktop {
    fn id(&self) -> &'static str {
        "claude-desktop"
    }

    fn name(&self) -> &'static str {
        "Claude Desktop"
    }

    fn folder(&self, machine: &Machine) -> PathBuf {
        packaged(machine).unwrap_or_else(|| machine.applications()).join("Claude")
    }

    fn files(&self, install: &Install) -> Vec<ConfigFile> {
        let file = self.folder(&install.machine).join("claude_desktop_config.json");
        vec![ConfigFile::new(file, Json::default().with_server("mcpServers", install.server()))]
    }
}

/// An MSIX package has a roaming folder of its own.
fn packaged(machine: &Machine) -> Option<PathBuf> {
    let packages = machine.folder("LOCALAPPDATA", "AppData/Local").join("Packages");
    let mut packages =
        packages.read_dir().ok().filter(|_| machine.system == System::Windows)?.flatten();
    let package = packages.find(|it| it.file_name().to_string_lossy().starts_with("Claude_"))?;
    Some(package.path().join("LocalCache/Roaming"))
}
