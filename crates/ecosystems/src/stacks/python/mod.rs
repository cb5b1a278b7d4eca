//! Python.

mod commands;
mod editing;
mod runners;
mod syntax;
mod tools;

use super::Stack;
use crate::conventions::Conventions;
use crate::runners::not_run::{NOT_INSTALLED, NOTHING_TO_TEST};

pub(super) const STACK: Stack = Stack {
    commands: Some(&commands::COMMANDS),
    tools: &tools::TOOLS,
    conventions: CONVENTIONS,
    syntax: syntax::SYNTAX,
    runners: &runners::TEST_RUNNERS,
};

const CONVENTIONS: Conventions = Conventions {
    lockfiles: &["uv.lock", "poetry.lock"],
    check_settings: &[
        "pytest.ini",
        "ruff.toml",
        ".ruff.toml",
        ".flake8",
        "mypy.ini",
        ".pylintrc",
        ".coveragerc",
    ],
    shared_settings: &["pyproject.toml", "setup.cfg", "tox.ini", "conftest.py"],
    obeyed_at_once: &["conftest.py", "pytest.ini"],
    index_files: &["__init__"],
    refusals: &[
        (": No module named pytest", NOT_INSTALLED),
        ("no tests ran in", NOTHING_TO_TEST),
        ("NO TESTS RAN", NOTHING_TO_TEST),
    ],
    import_words: &["import", "from", "__all__"],
    tag_examples: &[(&["py"], "`def test_{key}_ac1_…():`, or `# {KEY} AC1` above it")],
    ..Conventions::NONE
};
