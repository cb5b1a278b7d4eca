//! Tells the code that runs in a browser from that of a server.

use pitcrew_agent_core::RepoPath;
use serde_json::Value;

/// The manifest of a package that may be a front end.
pub const MANIFEST: &str = "package.json";

const SCREEN_LIBRARIES: &[&str] = &[
    "@angular/core",
    "@hotwired/stimulus",
    "alpinejs",
    "ember-source",
    "lit",
    "preact",
    "react",
    "solid-js",
    "svelte",
    "vue",
];
const SERVER_LIBRARIES: &[&str] = &[
    "@nestjs/core",
    "@react-router/node",
    "@remix-run/node",
    "@sveltejs/kit",
    "@tanstack/react-start",
    "astro",
    "express",
    "fastify",
    "hono",
    "koa",
    "next",
    "nuxt",
];
const COMPONENT_EXTENSIONS: &[&str] = &["jsx", "svelte", "tsx", "vue"];
const SCRIPT_EXTENSIONS: &[&str] = &["cjs", "js", "mjs", "mts", "ts"];

/// How much of a package is a front end.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FrontEnd {
    /// It draws no screens.
    None,
    /// It is a server too, so only its components are known to be the front end.
    Components,
    /// All of its scripts.
    Whole,
}

impl FrontEnd {
    /// Goes by the libraries in the package's `manifest`.
    pub fn of_package(manifest: &str) -> Self {
        let manifest: Value = serde_json::from_str(manifest).unwrap_or_default();
        let is_used = |name: &&str| {
            ["dependencies", "devDependencies"].iter().any(|list| manifest[list][name].is_string())
        };
        match (SCREEN_LIBRARIES.iter().any(is_used), SERVER_LIBRARIES.iter().any(is_used)) {
            (false, _) => Self::None,
            (true, true) => Self::Components,
            (true, false) => Self::Whole,
        }
    }

    /// Whether `file`, which lies in such a package, is a part of the front end.
    pub fn holds(self, file: &RepoPath) -> bool {
        match self {
            Self::None => false,
            Self::Components => COMPONENT_EXTENSIONS.contains(&file.extension()),
            Self::Whole => could_run_in_browser(file),
        }
    }
}

/// Whether `file` is in a language of the browser.
pub fn could_run_in_browser(file: &RepoPath) -> bool {
    [COMPONENT_EXTENSIONS, SCRIPT_EXTENSIONS].iter().any(|it| it.contains(&file.extension()))
}
