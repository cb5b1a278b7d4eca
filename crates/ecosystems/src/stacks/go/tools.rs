//! Where the `go` command keeps things.

use crate::tools::{HomeFile, Tools};

pub(super) const TOOLS: Tools = Tools {
    settings_files: &[HomeFile::at(".config/go/env")],
    dropped_settings: &["GOCACHE", "GOMODCACHE", "GOPATH"],
    looked_up_files: &["go.work"],
    dropped_variables: &["GOCACHE", "GOMODCACHE", "GOPATH"],
    dependency_folders: &["vendor"],
    generated_folders: &["vendor"],
    mirror_variables: &["GOPROXY"],
    shared_downloads: &["go/pkg/mod/cache/download"],
    ..Tools::NONE
};
