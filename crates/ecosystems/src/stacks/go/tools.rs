//! Where the `go` command keeps things.

use crate::tools::{AheadBuild, HomeFile, Tools, Value};

pub(super) const TOOLS: Tools = Tools {
    settings_files: &[HomeFile::at(".config/go/env")],
    dropped_settings: &["GOCACHE", "GOMODCACHE", "GOPATH"],
    looked_up_files: &["go.work"],
    dropped_variables: &["GOCACHE", "GOMODCACHE", "GOPATH"],
    dependency_folders: &["vendor"],
    generated_folders: &["vendor"],
    mirror_variables: &["GOPROXY"],
    shared_caches: &["go/pkg/mod", ".cache/go-build"],
    is_install_movable: true,
    run_variables: &[("GOPATH", Value::InCommonHome("go"))],
    // Most of such a build is the standard library, whose path is the same everywhere.
    ahead_builds: &[AheadBuild {
        start: "go test ",
        option: "-exec=true",
        needs_common_home: false,
    }],
    ..Tools::NONE
};
