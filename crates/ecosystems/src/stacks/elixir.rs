//! Elixir. ExUnit gives a result for each test only with a formatter that writes JUnit XML.

use pitcrew_agent_core::RepoPath;
use pitcrew_distiller::Language;

use super::Stack;
use crate::Files;
use crate::commands::manifests::{Manifest, captures};
use crate::commands::trace::{Meaning, Role};
use crate::commands::{Commands, Install, TestCommand, folders};
use crate::conventions::Conventions;
use crate::source::Syntax;
use crate::tools::{Download, Tools};

pub(super) const STACK: Stack = Stack {
    commands: Some(&COMMANDS),
    tools: &TOOLS,
    conventions: CONVENTIONS,
    ..Stack::with_syntax_only(SYNTAX)
};

/// The grammar of Ruby finds most of its tests.
const SYNTAX: &[Syntax] =
    &[Syntax::new(&["ex", "exs"], Language::Ruby, include_str!("ruby/ruby.scm"))];

const COMMANDS: Commands = Commands {
    name: "elixir",
    programs: &["mix"],
    manifests: &[Manifest {
        is_at: |path| path.file_name() == "mix.exs",
        packages: |text| Some(captures(r#"\{:(\w+),\s*(?:"|git(?:hub)?:)"#, text)),
    }],
    registries: &["repo.hex.pm", "builds.hex.pm"],
    install_inputs: &["mix.lock"],
    tests: |it| {
        projects(&it.files).map(|folder| TestCommand::in_folder(folder, "mix test")).collect()
    },
    installs: |it| {
        let locked =
            projects(&it.files).filter(|folder| it.files.has(&format!("{folder}mix.lock")));
        let script = "mix local.hex --force --if-missing && mix deps.get";
        locked.map(|folder| Install::new(folder, "mix deps.get", script)).collect()
    },
    meaning: |_, call| {
        (call.program() == "mix" && call.has_any(&["test"]))
            .then_some(Meaning::Does(Role::TestsWithoutResults))
    },
};

const TOOLS: Tools = Tools {
    downloads: &[Download::new("MIX_ARCHIVES", ".mix/archives", 1)],
    dropped_variables: &["MIX_HOME", "HEX_HOME"],
    cache_folders: &["_build"],
    ..Tools::NONE
};

const CONVENTIONS: Conventions = Conventions {
    lockfiles: &["mix.lock"],
    skip_lines: &[("exs", r#"^\s*@(module|describe)?tag\s+(:skip\b|skip:\s*(true|"))"#)],
    ..Conventions::NONE
};

fn projects<'a>(files: &Files<'a>) -> impl Iterator<Item = &'a str> {
    folders::outermost(files, &["mix.exs"]).into_iter().map(RepoPath::folder)
}
