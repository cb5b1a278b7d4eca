//! JavaScript and TypeScript on Node.

mod commands;
mod editing;
pub mod front_end;
mod runners;
mod syntax;
mod tools;

use super::Stack;
use crate::conventions::Conventions;
use crate::runners::not_run::{NO_SCRIPT, NOTHING_TO_TEST};

pub(super) const STACK: Stack = Stack {
    commands: Some(&commands::COMMANDS),
    tools: &tools::TOOLS,
    conventions: CONVENTIONS,
    syntax: syntax::SYNTAX,
    runners: &runners::TEST_RUNNERS,
};

const CONVENTIONS: Conventions = Conventions {
    lockfiles: &["package-lock.json", "pnpm-lock.yaml", "yarn.lock", "bun.lock", "bun.lockb"],
    check_settings: &[
        ".eslintrc",
        "eslint.config.",
        "tsconfig",
        "biome.json",
        "vitest.config.",
        "jest.config.",
        ".mocharc",
        ".nycrc",
        ".c8rc",
    ],
    shared_settings: &["package.json", "vite.config.", ".npmrc"],
    obeyed_at_once: &[".npmrc"],
    index_files: &["index"],
    parameters_by_position: &["mts", "ts", "tsx"],
    refusals: &[
        ("Missing script", NO_SCRIPT),
        ("Script not found", NO_SCRIPT),
        ("ERR_PNPM_NO_SCRIPT", NO_SCRIPT),
        ("no test specified", NO_SCRIPT),
        ("Could not read package.json", "there is no package.json"),
        ("No test files found", NOTHING_TO_TEST),
        ("No tests found", NOTHING_TO_TEST),
    ],
    import_words: &["import", "export", "exports", "module"],
    tag_examples: &[(
        &["js", "jsx", "mjs", "cjs", "ts", "tsx", "mts", "vue", "svelte"],
        "`test('{KEY} AC1 …', …)`, or `// {KEY} AC1` above it",
    )],
    ..Conventions::NONE
};
