//! Where Node's version managers, package managers and build tools keep things.

use crate::tools::{HomeFile, ToolHome, Tools, Value};

pub(super) const TOOLS: Tools = Tools {
    homes: &[ToolHome::new("NVM_DIR", ".nvm"), ToolHome::new("VOLTA_HOME", ".volta")],
    installed_folders: &[".local/share/pnpm", ".local/share/fnm"],
    settings_files: &[HomeFile::at(".npmrc")],
    looked_up_files: &["node_modules", "package.json", "tsconfig.json"],
    dropped_variables: &["NPM_CONFIG_CACHE", "NPM_CONFIG_USERCONFIG"],
    run_variables: &[
        // Otherwise `npx` would fetch and run any package that a command names.
        ("npm_config_yes", Value::Text("false")),
    ],
    project_programs: &["node_modules/.bin"],
    litter: &["node_modules/"],
    dependency_folders: &["node_modules", "bower_components", ".yarn", ".pnp.*", ".pnpm-store"],
    cache_folders: &[".nyc_output", ".turbo", ".nx", ".parcel-cache", "playwright-report"],
    generated_folders: &["node_modules"],
    ..Tools::NONE
};
