//! The tools and folder names that belong to no one stack.

use super::{ToolHome, Tools};

pub(super) const TOOLS: Tools = Tools {
    homes: &[
        ToolHome::new("ASDF_DATA_DIR", ".asdf"),
        ToolHome::new("MISE_DATA_DIR", ".local/share/mise"),
    ],
    installed_folders: &[".local/lib"],
    folders_with_credentials: &[".local", ".docker", ".config"],
    looked_up_files: &[".editorconfig", ".tool-versions"],
    litter: &[".DS_Store"],
    cache_folders: &["coverage"],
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
