//! The packages that a goal or a bundle's stack asks for.

use std::collections::BTreeSet;

const MAX_ASKED: usize = 30;
const LEADS: &[&str] =
    &["use", "using", "install", "adopt", "crate", "package", "library", "dependency"];
const KINDS: &[&str] = &["crate", "package", "library", "dependency", "dev-dependency"];
const FILLERS: &[&str] = &["a", "an", "the", "new", "as", "on", "of", "npm", "add"];
/// They stand where a name would.
const POINTERS: &[&str] = &[
    "another",
    "any",
    "both",
    "different",
    "each",
    "existing",
    "it",
    "its",
    "one",
    "only",
    "other",
    "our",
    "same",
    "that",
    "their",
    "them",
    "these",
    "this",
    "those",
];
const NEGATIONS: &[&str] =
    &["no", "not", "never", "without", "avoid", "don't", "remove", "drop", "instead", "replace"];

/// Each stack's name in a blueprint, the words of an idea that ask for it, its layer, and its packages.
pub(crate) const STACKS: &[(&str, &[&str], &str, &[&str])] = &[
    (
        "nextjs",
        &["next.js", "nextjs"],
        "frontend",
        &["next", "react", "react-dom", "typescript", "@types/*", "eslint", "eslint-config-next"],
    ),
    (
        "react",
        &["react"],
        "frontend",
        &["react", "react-dom", "vite", "@vitejs/plugin-react", "vitest", "typescript", "@types/*"],
    ),
    (
        "vue",
        &["vue", "vue.js"],
        "frontend",
        &["vue", "vite", "@vitejs/plugin-vue", "vitest", "typescript"],
    ),
    (
        "svelte",
        &["svelte", "sveltekit"],
        "frontend",
        &["svelte", "@sveltejs/*", "vite", "vitest", "typescript"],
    ),
    (
        "fastapi",
        &["fastapi"],
        "backend",
        &["fastapi", "uvicorn", "pydantic*", "httpx", "pytest", "ruff"],
    ),
    ("flask", &["flask"], "backend", &["flask", "pytest", "ruff"]),
    ("django", &["django"], "backend", &["django", "pytest", "pytest-django", "ruff"]),
    ("express", &["express", "express.js"], "backend", &["express", "typescript", "@types/*"]),
    ("axum", &["axum"], "backend", &["axum", "tokio", "serde", "serde_json"]),
    (
        "postgresql",
        &["postgres", "postgresql"],
        "database",
        &["psycopg*", "asyncpg", "sqlalchemy", "alembic", "pg"],
    ),
    ("sqlite", &["sqlite"], "database", &["aiosqlite", "sqlalchemy", "better-sqlite3", "rusqlite"]),
    ("docker", &["docker", "dockerfile"], "deploy", &[]),
];

/// What `goal` names as in "use `zod`" or "the anyhow crate".
pub(super) fn asked_for(goal: &str) -> Vec<String> {
    let mut names = BTreeSet::new();
    for mut words in wanted_words(goal) {
        words.retain(|word| !FILLERS.contains(&word.as_str()));
        for [first, second] in words.array_windows() {
            names.extend(LEADS.contains(&first.as_str()).then(|| second.clone()));
            names.extend(KINDS.contains(&second.as_str()).then(|| first.clone()));
        }
    }
    let is_name =
        |name: &String| name.len() > 1 && !name.contains('*') && !POINTERS.contains(&name.as_str());
    names.into_iter().filter(is_name).take(MAX_ASKED).collect()
}

/// The lower-case words of each clause, up to one that turns it into what is not wanted.
pub(crate) fn wanted_words(text: &str) -> Vec<Vec<String>> {
    let clause = |clause: &str| {
        let words = clause
            .split_whitespace()
            .map(|word| word.trim_matches(|c: char| !c.is_alphanumeric() && c != '@'));
        words.take_while(|word| !NEGATIONS.contains(word)).map(str::to_owned).collect()
    };
    text.to_lowercase()
        .replace('’', "'")
        .replace(". ", "\n")
        .split(['\n', ';'])
        .map(clause)
        .collect()
}
