//! The coding programs that Matrix Builder knows, and the file that each reads its instructions
//! from.

use pitcrew_agent_core::text;

const MAX_NAME_CHARS: usize = 60;
const GENERIC_FILE: &str = "MATRIX_INSTRUCTIONS.md";
const GITPILOT: &str = "gitpilot";

/// Each coder's id, its aliases and its helper file.
const KNOWN: &[(&str, &[&str], &str)] = &[
    (GITPILOT, &[""], ".gitpilotrules"),
    ("claude-code", &["claude"], "CLAUDE.md"),
    ("codex-chatgpt", &["codex", "chatgpt"], "AGENTS.md"),
    ("cursor", &[], GENERIC_FILE),
    ("ibm-bob", &["bob"], GENERIC_FILE),
    ("generic-ai-coder", &["generic"], GENERIC_FILE),
];

pub(crate) struct Coder {
    pub(crate) id: String,
    pub(crate) helper_file: &'static str,
}

impl Coder {
    /// The coder that `name` stands for. Like Matrix Builder, it takes no name to mean GitPilot.
    pub(crate) fn named(name: Option<&str>) -> Self {
        let name =
            text::clip(&text::one_line(name.unwrap_or_default()), MAX_NAME_CHARS).into_owned();
        let lower = name.to_lowercase();
        match KNOWN
            .iter()
            .find(|(id, aliases, _)| *id == lower || aliases.contains(&lower.as_str()))
        {
            Some(&(id, _, helper_file)) => Self { id: id.to_owned(), helper_file },
            None => Self { id: name, helper_file: GENERIC_FILE },
        }
    }

    pub(crate) fn helper_files() -> impl Iterator<Item = &'static str> {
        KNOWN.iter().map(|(.., file)| *file)
    }

    pub(crate) fn is_gitpilot(&self) -> bool {
        self.id == GITPILOT
    }

    pub(crate) fn prompt_file(&self) -> String {
        format!("prompts/{}.md", self.id.replace(|c: char| !c.is_ascii_alphanumeric(), "-"))
    }
}
