//! The tools and folder names that belong to no one stack.

use super::{Download, HomeFile, ToolHome, Tools};

pub(super) const TOOLS: Tools = Tools {
    homes: &[
        ToolHome::new("ASDF_DATA_DIR", ".asdf"),
        ToolHome::new("MISE_DATA_DIR", ".local/share/mise"),
    ],
    installed_folders: &[".local/lib"],
    downloads: &[
        // Its database names each hook's environment by its full path, so a copy finds the user's.
        Download { copied: &["db.db"], ..Download::new("PRE_COMMIT_HOME", ".cache/pre-commit", 1) },
    ],
    settings_files: &[HomeFile::at(".tool-versions")],
    folders_with_credentials: &[".local", ".docker", ".config"],
    looked_up_files: &[".editorconfig", ".gitignore", ".ignore", ".tool-versions"],
    litter: &[".DS_Store"],
    cache_folders: &["coverage"],
    build_marks: &["CACHEDIR.TAG"],
    generated_folders: &[
        "__generated__",
        "build",
        "coverage",
        "dist",
        "gen",
        "generated",
        "out",
        "reports",
        "site",
        "test-results",
    ],
    ..Tools::NONE
};
