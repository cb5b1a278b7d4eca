//! VS Code. It runs the hooks that are registered with Claude Code.

use std::path::PathBuf;

use crate::config::Json;
use crate::{ConfigFile, Editor, Install, Machine};

pub(crate) struct VsCode;

impl Editor for VsCode {
    fn id(&self) -> &'static str {
        "vscode"
    }

    fn name(&self) -> &'static str {
        "VS Code"
    }

    fn folder(&self, machine: &Machine) -> PathBuf {
        machine.applications().join("Code/User")
    }

    fn files(&self, install: &Install) -> Vec<ConfigFile> {
        let file = self.folder(&install.machine).join("mcp.json");
        vec![ConfigFile::new(file, Json::default().with_server("servers", install.stdio_server()))]
    }
}
