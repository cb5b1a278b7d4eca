//! Where Python's installers and test tools keep things.

use std::collections::BTreeSet;
use std::path::Path;

use pitcrew_agent_core::RepoPath;

use crate::quote;
use crate::tools::{Download, Environment, HomeFile, ToolHome, Tools};

pub(super) const TOOLS: Tools = Tools {
    homes: &[
        ToolHome::new("PYENV_ROOT", ".pyenv"),
        ToolHome { variable: "PYTHONUSERBASE", folder: ".local", is_readable: false },
    ],
    installed_folders: &[
        ".local/pipx",
        ".local/share/pipx",
        ".local/share/pypoetry",
        ".local/share/uv/python",
        ".local/share/uv/tools",
    ],
    // uv passes over a Python whose own folder is a link.
    downloads: &[Download::new("UV_PYTHON_INSTALL_DIR", ".local/share/uv/python", 2)],
    settings_files: &[
        HomeFile::at(".config/pip/pip.conf"),
        HomeFile::at(".pip/pip.conf"),
        HomeFile::at(".config/uv/uv.toml"),
    ],
    dropped_settings: &["cache-dir"],
    looked_up_files: &[".python-version", "pyproject.toml", "ruff.toml", "setup.cfg", "tox.ini"],
    looked_up_logins: &["uv.toml"],
    dropped_variables: &["PIP_CACHE_DIR", "POETRY_CACHE_DIR", "UV_CACHE_DIR", "VIRTUAL_ENV"],
    project_programs: &[".venv/bin"],
    home_programs: &["venv/bin"],
    environments: &[virtual_environment(".venv"), virtual_environment("venv")],
    litter: &[
        ".venv/",
        "__pycache__/",
        "*.egg-info/",
        ".pytest_cache/",
        ".ruff_cache/",
        ".mypy_cache/",
    ],
    dependency_folders: &[".venv", "venv", ".eggs", "*.egg-info", "__pypackages__"],
    rewritten_folders: &["*.egg-info"],
    cache_folders: &[
        "__pycache__",
        "htmlcov",
        ".coverage",
        "coverage.xml",
        ".hypothesis",
        ".nox",
        ".tox",
        ".mypy_cache",
        ".pytest_cache",
        ".ruff_cache",
    ],
    generated_folders: &["__pycache__", "htmlcov", "venv"],
    own_source_first,
    mirror_variables: &[
        "PIP_INDEX_URL",
        "PIP_EXTRA_INDEX_URL",
        "UV_DEFAULT_INDEX",
        "UV_INDEX",
        "UV_INDEX_URL",
    ],
    is_install_movable: true,
    movable_extensions: &["pyc"],
    install_caches: &[".cache/pip", ".cache/uv", ".cache/pypoetry/artifacts"],
    ..Tools::NONE
};

const MANIFESTS: &[&str] = &["pyproject.toml", "setup.py", "setup.cfg"];
/// More projects than this would make `PYTHONPATH` too long to be of use.
const MAX_PROJECTS: usize = 100;

const fn virtual_environment(folder: &'static str) -> Environment {
    Environment { folder, marker: "pyvenv.cfg", programs: "bin" }
}

/// An editable install leads to the folder that it was made in, which is seldom the one under
/// test. So the source folder of each project goes first on `PYTHONPATH`.
fn own_source_first(top: &Path, files: &[RepoPath]) -> String {
    let is_manifest = |file: &&RepoPath| MANIFESTS.contains(&file.file_name()) && !file.is_test();
    let mut projects: Vec<&str> = files.iter().filter(is_manifest).map(RepoPath::folder).collect();
    if files.iter().any(|file| file.extension() == "py" && file.folder().starts_with("src/")) {
        projects.push("");
    }
    projects.truncate(MAX_PROJECTS);
    if projects.is_empty() {
        return String::new();
    }
    let sources: BTreeSet<String> = projects
        .into_iter()
        .map(|project| top.join(source_folder(project, files)).to_string_lossy().into_owned())
        .collect();
    let search_path = quote(&Vec::from_iter(sources).join(":"));
    format!("export PYTHONPATH={search_path}\"${{PYTHONPATH:+:$PYTHONPATH}}\"\n")
}

/// The project's `src` folder, unless it has none or that folder is itself a package.
fn source_folder(project: &str, files: &[RepoPath]) -> String {
    let inside = format!("{project}src/");
    let names = || files.iter().filter_map(|file| file.as_str().strip_prefix(&inside));
    if names().next().is_some() && !names().any(|name| name == "__init__.py") {
        format!("{project}src")
    } else {
        project.to_owned()
    }
}
