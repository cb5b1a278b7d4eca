//! Each Go module is tested by itself, because `./...` stops at a nested `go.mod`.

use pitcrew_agent_core::RepoPath;

use crate::Files;
use crate::commands::manifests::{Manifest, captures};
use crate::commands::shell::ShellCall;
use crate::commands::trace::{Meaning, Role};
use crate::commands::{Commands, Install, Repository, TestCommand, folders};

pub(super) const COMMANDS: Commands = Commands {
    name: "go",
    programs: &["go", "gotestsum"],
    manifests: &[Manifest {
        is_at: |path| path.file_name() == "go.mod",
        packages: |text| {
            Some(captures(r"(?m)^(?:require\s+|\s+)([!-~]+\.[!-~]+)\s+v[!-~]+\r?$", text))
        },
    }],
    registries: &["proxy.golang.org", "sum.golang.org"],
    install_inputs: &["go.sum", "go.work"],
    tests,
    installs,
    meaning,
};

fn tests(repository: &Repository<'_>) -> Vec<TestCommand> {
    let modules = modules(&repository.files);
    modules.iter().map(|folder| TestCommand::in_folder(folder, "go test ./...")).collect()
}

fn installs(repository: &Repository<'_>) -> Vec<Install> {
    let files = &repository.files;
    let needs_download = |folder: &&str| {
        files.has(&format!("{folder}go.sum")) && !files.has(&format!("{folder}vendor/modules.txt"))
    };
    let script = "preserving go.sum preserving go.work.sum go mod download";
    let modules = modules(files).into_iter().filter(needs_download);
    modules.map(|folder| Install::new(folder, "go mod download", script)).collect()
}

/// The folders of the modules to test. A nested one is left out if it has no tests, or if it asks
/// for a newer Go than the module around it, which the machine may well not have.
fn modules<'a>(files: &Files<'a>) -> Vec<&'a str> {
    let all = folders::manifests(files, &["go.mod"]);
    let is_tested = |module: &&&RepoPath| {
        let folder = module.folder();
        let outer = all.iter().find(|it| it != module && folder.starts_with(it.folder()));
        let has_tests = files.below(folder).iter().any(|file| file.as_str().ends_with("_test.go"));
        match outer {
            Some(outer) => has_tests && go_version(files, module) <= go_version(files, outer),
            None => has_tests || folder.is_empty(),
        }
    };
    all.iter().filter(is_tested).map(|module| module.folder()).collect()
}

/// The major and minor version in a module's `go` line.
fn go_version(files: &Files<'_>, module: &RepoPath) -> Vec<u32> {
    let text = files.text(module.as_str());
    let version = text.lines().find_map(|line| line.strip_prefix("go ")).unwrap_or_default();
    version.trim().split('.').take(2).map_while(|part| part.parse().ok()).collect()
}

fn meaning(_: &Files<'_>, call: &ShellCall) -> Option<Meaning> {
    let role = match (call.program(), &call.arguments()[..]) {
        ("go", ["test", ..] | ["-C", _, "test", ..]) => Role::Tests,
        ("gotestsum", _) if call.has_any(&["--watch"]) => Role::Unfit,
        ("gotestsum", _) => Role::Tests,
        ("go", ["build" | "generate", ..]) => Role::Build,
        ("go", ["clean" | "version" | "env", ..]) => Role::Chore,
        ("go", ["fmt" | "get" | "install" | "mod", ..]) => Role::Unfit,
        ("gofmt" | "goimports" | "gofumpt", _) if call.has_any(&["-w"]) => Role::Unfit,
        ("go", ["vet", ..]) | ("gofmt" | "golangci-lint" | "staticcheck", _) => Role::Lint,
        _ => return None,
    };
    Some(Meaning::Does(role))
}
