//! The programs that install a repository's git hooks.

/// A program that installs git hooks, and then runs what the repository's settings name.
pub struct HookManager {
    /// What its users call it.
    pub name: &'static str,
    /// A repository that has one of these files expects the manager's hooks to run.
    pub settings_files: &'static [&'static str],
    /// The command that installs its hooks in a checkout.
    pub install: &'static str,
    /// The variable that turns its hooks off when it is `0`.
    pub switch: Option<&'static str>,
    /// What its hooks print when they do nothing and still succeed.
    pub skip_messages: &'static [&'static str],
}

/// The managers that pitcrew can name. The hooks of any other run just as well.
pub const HOOK_MANAGERS: &[HookManager] = &[
    HookManager {
        name: "Husky",
        settings_files: &[".husky/pre-commit", ".husky/commit-msg"],
        install: "npm run prepare",
        switch: Some("HUSKY"),
        skip_messages: &["Can't find Husky"],
    },
    HookManager {
        name: "lefthook",
        settings_files: &[
            "lefthook.yml",
            "lefthook.yaml",
            "lefthook.toml",
            "lefthook.json",
            ".lefthook.yml",
            ".lefthook.yaml",
            ".config/lefthook.yml",
        ],
        install: "lefthook install",
        switch: Some("LEFTHOOK"),
        skip_messages: &["Can't find lefthook", "No config files with names"],
    },
    HookManager {
        name: "pre-commit",
        settings_files: &[".pre-commit-config.yaml"],
        install: "pre-commit install",
        switch: None,
        skip_messages: &["config file not found. Skipping"],
    },
];
