//! Windsurf, whose newer builds are named Devin Desktop.

use std::path::PathBuf;

use crate::config::Json;
use crate::{ConfigFile, Editor, Install, Machine, System};

pub(crate) struct Windsurf;

impl Editor for Windsurf {
    fn id(&self) -> &'static str {
        "windsurf"
    }

    fn name(&self) -> &'static str {
        "Windsurf"
    }

    fn folder(&self, machine: &Machine) -> PathBuf {
        let newer = match machine.system {
            System::Windows => machine.applications().join("devin"),
            _ => machine.home.join(".config/devin"),
        };
        if newer.is_dir() { newer } else { machine.home.join(".codeium/windsurf") }
    }

    fn files(&self, install: &Install) -> Vec<ConfigFile> {
        let file = self.folder(&install.machine).join("mcp_config.json");
        vec![ConfigFile::new(file, Json::default().with_server("mcpServers", install.server()))]
    }
}
