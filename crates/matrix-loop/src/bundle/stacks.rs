//! The stacks that a bundle can name.

/// Each stack's name in a blueprint, the words of an idea that ask for it, its layer, and its
/// packages.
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
