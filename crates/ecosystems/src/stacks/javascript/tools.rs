//! Where Node's version managers, package managers and build tools keep things.

use crate::tools::{Download, HomeFile, SearchedFirst, ToolHome, Tools, Value};

pub(super) const TOOLS: Tools = Tools {
    homes: &[ToolHome::new("NVM_DIR", ".nvm"), ToolHome::new("VOLTA_HOME", ".volta")],
    installed_folders: &[".local/share/pnpm", ".local/share/fnm"],
    downloads: &[
        Download::new("PLAYWRIGHT_BROWSERS_PATH", ".cache/ms-playwright", 1),
        Download::new("PLAYWRIGHT_BROWSERS_PATH", "Library/Caches/ms-playwright", 1),
        Download::new("PUPPETEER_CACHE_DIR", ".cache/puppeteer", 2),
        // Cypress writes beside its program, in the folder of each version.
        Download::new("CYPRESS_CACHE_FOLDER", ".cache/Cypress", 2),
        Download::new("CYPRESS_CACHE_FOLDER", "Library/Caches/Cypress", 2),
        Download {
            copied: &["lastKnownGood.json"],
            ..Download::new("COREPACK_HOME", ".cache/node/corepack", 3)
        },
    ],
    settings_files: &[HomeFile::at(".npmrc")],
    dropped_settings: &["cache", "cache-dir", "state-dir", "store-dir"],
    looked_up_files: &[
        ".browserslistrc",
        ".node-version",
        ".nvmrc",
        ".prettierrc",
        "node_modules",
        "package.json",
        "pnpm-workspace.yaml",
        "tsconfig.json",
    ],
    looked_up_logins: &[".npmrc", ".yarnrc", ".yarnrc.yml"],
    dropped_variables: &[
        "NPM_CONFIG_CACHE",
        "NPM_CONFIG_STORE_DIR",
        "NPM_CONFIG_USERCONFIG",
        // pnpm keeps its store there.
        "PNPM_HOME",
        "YARN_CACHE_FOLDER",
        "YARN_GLOBAL_FOLDER",
    ],
    // lint-staged puts Node's own folder next, and that is `/usr/bin` on many systems.
    searched_first: &[SearchedFirst { folder: "node_modules/.bin", manifest: "package.json" }],
    run_variables: &[
        // Chrome's own sandbox cannot start inside ours.
        ("PUPPETEER_DANGEROUS_NO_SANDBOX", Value::Text("true")),
        // Otherwise `npx` would fetch and run any package that a command names.
        ("npm_config_yes", Value::Text("false")),
        // Nobody can answer Corepack's question, and it must not edit `package.json`.
        ("COREPACK_ENABLE_DOWNLOAD_PROMPT", Value::Text("0")),
        ("COREPACK_ENABLE_AUTO_PIN", Value::Text("0")),
        // In a worktree, Turborepo and Nx would keep their caches in the main checkout.
        ("TURBO_CACHE_DIR", Value::InHome(".cache/turbo")),
        ("NX_CACHE_DIRECTORY", Value::InHome(".cache/nx/cache")),
        ("NX_WORKSPACE_DATA_DIRECTORY", Value::InHome(".cache/nx/workspace-data")),
        ("NX_SOCKET_DIR", Value::InTemp("nx")),
        ("NODE_USE_ENV_PROXY", Value::Computed(|run| run.proxy_port.map(|_| "1".to_owned()))),
        // A daemon would be ended with the run that started it.
        ("NX_DAEMON", Value::Text("false")),
    ],
    project_programs: &["node_modules/.bin"],
    litter: &["node_modules/"],
    dependency_folders: &["node_modules", "bower_components", ".yarn", ".pnp.*", ".pnpm-store"],
    install_marks: &[(
        "node_modules",
        &[".package-lock.json", ".modules.yaml", ".yarn-integrity", ".yarn-state.yml", ".bin"],
    )],
    cache_folders: &[".nyc_output", ".turbo", ".nx", ".parcel-cache", "playwright-report"],
    generated_folders: &["node_modules"],
    mirror_variables: &[
        "NPM_CONFIG_REGISTRY",
        "YARN_NPM_REGISTRY_SERVER",
        "YARN_REGISTRY",
        "COREPACK_NPM_REGISTRY",
    ],
    proxy_variables: &[
        "YARN_HTTP_PROXY",
        "YARN_HTTPS_PROXY",
        "npm_config_proxy",
        "npm_config_https_proxy",
    ],
    is_install_movable: true,
    install_caches: &[
        ".npm/_cacache",
        ".local/share/pnpm/store",
        ".cache/yarn",
        ".yarn/berry/cache",
        ".bun/install/cache",
    ],
    ..Tools::NONE
};
