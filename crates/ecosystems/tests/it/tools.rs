//! The folders and variables that tools use.

use std::path::Path;

use pitcrew_agent_core::RepoPath;
use pitcrew_ecosystems::tools;

#[test]
fn a_folder_is_known_by_its_name() {
    for name in ["node_modules", ".venv", "vendor", "shop.egg-info", ".pnp.loader.mjs"] {
        assert!(tools::is_dependency_folder(name) && !tools::is_cache_folder(name), "{name}");
    }
    for name in ["__pycache__", "coverage", "target", ".pytest_cache", ".tox"] {
        assert!(tools::is_cache_folder(name) && !tools::is_dependency_folder(name), "{name}");
    }
    for name in ["src", "dist", "build", "vendors", "egg-info", ""] {
        assert!(!tools::is_cache_folder(name) && !tools::is_dependency_folder(name), "{name}");
    }
    assert!(tools::is_generated_folder("dist") && tools::is_generated_folder(".next"));
    assert!(!tools::is_generated_folder("src") && !tools::is_generated_folder(".github"));
}

#[cfg(unix)]
#[test]
fn each_python_project_is_imported_from_its_source_folder() {
    let line = |files: &[&str]| {
        let files: Vec<_> = files.iter().filter_map(RepoPath::new).collect();
        tools::own_source_first(Path::new("/my shop"), &files)
    };
    assert_eq!(line(&["package.json", "src/cart.js"]), "");
    assert_eq!(
        line(&["api/setup.py", "api/src/api/a.py", "web/setup.cfg", "web/src/__init__.py"]),
        "export PYTHONPATH='/my shop/api/src:/my shop/web/'\"${PYTHONPATH:+:$PYTHONPATH}\"\n"
    );
    assert!(line(&["src/cart.py"]).contains("='/my shop/src'"));
}
