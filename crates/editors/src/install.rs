//! The server and the hooks that are to be registered with an editor.

use std::collections::BTreeMap;
use std::path::PathBuf;

use serde_json::{Value, json};

use crate::{Machine, System};

/// One pitcrew, as the editors of a [`Machine`] are to start it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Install {
    /// The user whose editors are set up.
    pub machine: Machine,
    /// The binary.
    pub program: PathBuf,
    /// The checkout whose sandboxes they are to reach.
    pub project: Option<PathBuf>,
    /// Variables that the server is given. None may hold a secret.
    pub variables: BTreeMap<String, String>,
    /// The names of the variables that the server should inherit, where an editor would drop them.
    pub inherited: Vec<String>,
    /// Whether the hook spares the user the editor's prompt for what the policy allows.
    pub approves: bool,
}

impl Install {
    /// With no variables, and no approving.
    pub fn new(machine: Machine, program: PathBuf) -> Self {
        Self {
            machine,
            program,
            project: None,
            variables: BTreeMap::new(),
            inherited: Vec::new(),
            approves: false,
        }
    }

    /// The server's entry that most editors take.
    pub(crate) fn server(&self) -> Value {
        let mut server = json!({"command": self.program.to_string_lossy(), "args": ["serve"]});
        if !self.variables.is_empty() {
            server["env"] = json!(self.variables);
        }
        server
    }

    /// The same for those that want to be told its transport.
    pub(crate) fn stdio_server(&self) -> Value {
        let mut server = self.server();
        server["type"] = "stdio".into();
        server
    }

    /// The shell line of a hook.
    pub(crate) fn hook(&self, editor: &str) -> String {
        let path = self.program.to_string_lossy();
        let program = match self.machine.system {
            // Every shell on Windows takes forward slashes.
            System::Windows if path.contains(' ') => format!("\"{}\"", path.replace('\\', "/")),
            System::Windows => path.replace('\\', "/"),
            _ => shlex::try_quote(&path).expect("a path holds no NUL").into_owned(),
        };
        format!("{program} hook {editor}{}", if self.approves { " --approve" } else { "" })
    }

    /// A hook in the shape that Claude Code, Codex and Gemini CLI share.
    ///
    /// It has no `onFailure`: a pitcrew that has been uninstalled would then block all work everywhere.
    pub(crate) fn nested_hook(&self, editor: &str, matcher: Option<&str>) -> Value {
        let mut group = json!({"hooks": [{"type": "command", "command": self.hook(editor)}]});
        if let Some(matcher) = matcher {
            group["matcher"] = matcher.into();
        }
        group
    }
}

/// The words of `line`, if that is a hook which we have written.
pub(crate) fn our_hook(line: &str) -> Option<Vec<String>> {
    let words = shlex::split(line)?;
    let is_pitcrew =
        |program: &str| program.rsplit('/').next().is_some_and(|it| it.starts_with("pitcrew"));
    matches!(&words[..], [program, hook, _, ..] if is_pitcrew(program) && hook == "hook")
        .then_some(words)
}
