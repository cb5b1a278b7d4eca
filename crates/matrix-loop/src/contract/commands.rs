//! The commands that check a project, as its manifests suggest them.

use pitcrew_agent_core::RepoPath;
use pitcrew_sandbox::is_installed;
use serde_json::Value;

/// Packages deeper than `apps/web/` are left to a command at the top.
const MAX_DEPTH: usize = 2;
const MAX_COMMANDS: usize = 12;
const NOT_THE_PRODUCT: &[&str] = &[
    "example",
    "examples",
    "benches",
    "benchmarks",
    "vendor",
    "node_modules",
    "docs",
    "fuzz",
    "templates",
];
const NODE_RUNNERS: &[(&str, &str)] =
    &[("pnpm-lock.yaml", "pnpm test"), ("yarn.lock", "yarn test")];
const PYTEST: &str = "python3 -m pytest -q";
const BUILT_IN: &[&str] = &[
    "cd", "echo", "test", "[", "true", "false", "exit", "export", "set", "source", ".", "for", "if",
];

/// The commands that test a project, by its sorted `files` and the manifests among them.
pub fn infer(files: &[RepoPath], read: impl Fn(&str) -> Option<String>) -> Vec<String> {
    let has = |path: &str| files.binary_search_by(|file| file.as_str().cmp(path)).is_ok();
    let is_near = |file: &&RepoPath| {
        let mut folders = file.folder().split_terminator('/');
        folders.clone().count() <= MAX_DEPTH
            && !folders.any(|it| NOT_THE_PRODUCT.contains(&it) || it.starts_with('.'))
            && !file.is_test()
    };
    let mut manifests: Vec<&RepoPath> = files.iter().filter(is_near).collect();
    manifests.sort_by_key(|file| file.folder().len());

    let mut found: Vec<(&RepoPath, &str)> = Vec::new();
    for file in manifests {
        let text = || read(file.as_str()).unwrap_or_default();
        let beside = |name: &str| has(name) || has(&format!("{}{name}", file.folder()));
        let command = match file.file_name() {
            name if found.iter().any(|(outer, _)| {
                outer.file_name() == name && file.folder().starts_with(outer.folder())
            }) =>
            {
                continue;
            }
            "Cargo.toml" if text().contains("[workspace]") => "cargo test --workspace",
            "Cargo.toml" => "cargo test",
            "package.json"
                if script(&text(), "test").is_some_and(|it| !it.contains("no test specified")) =>
            {
                let runner = NODE_RUNNERS
                    .iter()
                    .find(|(lock, command)| beside(lock) && is_installed(&command[..4]));
                runner.map_or("npm test", |(_, command)| command)
            }
            "go.mod" => "go test ./...",
            "pom.xml" => "mvn -q test",
            "gradlew" => "./gradlew test",
            "pyproject.toml" | "setup.py"
                if !file.folder().is_empty()
                    && !has("pyproject.toml")
                    && python_tests(files).any(|it| it.folder().starts_with(file.folder())) =>
            {
                PYTEST
            }
            _ => continue,
        };
        found.push((file, command));
    }
    let mut commands: Vec<String> =
        found.into_iter().map(|(file, command)| within(file.folder(), command)).collect();
    commands.dedup();

    let has_target = |name: &&str| {
        has(name)
            && read(name).is_some_and(|text| text.lines().any(|line| line.starts_with("test:")))
    };
    if ["Makefile", "makefile", "GNUmakefile"].iter().any(has_target) {
        return vec!["make test".to_owned()];
    }
    if !commands.iter().any(|command| command.contains("pytest")) {
        commands.extend(python(files, &read));
    }
    let is_node_test = |file: &RepoPath| {
        file.is_test()
            && matches!(file.extension(), "js" | "mjs" | "cjs")
            && read(file.as_str()).is_some_and(|text| text.contains("node:test"))
    };
    if !commands.iter().any(|command| family(command) == "node") && files.iter().any(is_node_test) {
        commands.push("node --test".to_owned());
    }
    commands.truncate(MAX_COMMANDS);
    commands
}

/// `pinned`, and those of `more` that test a language which it does not.
pub(crate) fn completed(pinned: &[String], mut more: Vec<String>) -> Vec<String> {
    more.retain(|command| {
        pinned.iter().all(|it| it != "make test" && family(it) != family(command))
    });
    [pinned, &more].concat()
}

/// Why `command` cannot start, where that can be told without trying.
pub(crate) fn obstacle(
    command: &str,
    read: impl Fn(&str) -> Option<String>,
) -> Option<&'static str> {
    let is_plain = |word: &str| word.chars().all(|c| c.is_alphanumeric() || "./_-:".contains(c));
    match command.split_whitespace().collect::<Vec<_>>()[..] {
        ["npm" | "pnpm", "run", name] | ["npm" | "pnpm" | "yarn", name @ "test"]
            if is_plain(name) =>
        {
            match read("package.json") {
                None => Some("there is no package.json"),
                Some(manifest) => {
                    script(&manifest, name).is_none().then_some("there is no such script")
                }
            }
        }
        ["sh" | "bash", file, ..] | [file, ..]
            if file.contains('/')
                && !file.starts_with('/')
                && !file.contains("bin/")
                && is_plain(file) =>
        {
            read(file.trim_start_matches("./")).is_none().then_some("there is no such script")
        }
        _ => None,
    }
}

/// Whether a change to `file` can show in one of a bundle's stock commands.
pub(crate) fn reads(command: &str, file: &RepoPath) -> bool {
    let is_python = file.extension() == "py";
    if command.contains("npm ") {
        !is_python && file.is_source() && file.extension() != "html"
    } else {
        is_python
    }
}

/// Whether the first word of `command` is a program that is not on the `PATH`.
pub(crate) fn lacks_program(command: &str) -> bool {
    let program = command.split_whitespace().next().unwrap_or_default();
    program.chars().all(|c| c.is_alphanumeric() || "_-".contains(c))
        && !BUILT_IN.contains(&program)
        && !is_installed(program)
}

fn python(files: &[RepoPath], read: impl Fn(&str) -> Option<String>) -> Option<String> {
    let first = python_tests(files).next()?;
    let mentions_pytest = |name: &&str| read(name).is_some_and(|text| text.contains("pytest"));
    let is_unittest = |file: &RepoPath| {
        file.folder() == first.folder()
            && read(file.as_str()).is_some_and(|it| {
                it.contains("unittest.") && !it.contains("pytest") && !it.contains("\ndef test")
            })
    };
    let is_plain = !["pyproject.toml", "pytest.ini", "setup.cfg", "tox.ini", "requirements.txt"]
        .iter()
        .any(mentions_pytest)
        && python_tests(files).all(is_unittest);
    Some(match first.folder().trim_end_matches('/') {
        _ if !is_plain => PYTEST.to_owned(),
        "" => "python3 -m unittest -v".to_owned(),
        folder => format!("python3 -m unittest discover -v -s {}", quote(folder)),
    })
}

fn python_tests(files: &[RepoPath]) -> impl Iterator<Item = &RepoPath> {
    files.iter().filter(|file| {
        let name = file.file_name();
        file.extension() == "py"
            && (name.starts_with("test_") || name.ends_with("_test.py"))
            && !file.folder().split('/').any(|it| NOT_THE_PRODUCT.contains(&it))
    })
}

fn script(manifest: &str, name: &str) -> Option<String> {
    let manifest: Value = serde_json::from_str(manifest.trim_start_matches('\u{FEFF}')).ok()?;
    manifest["scripts"][name].as_str().map(str::to_owned)
}

fn family(command: &str) -> &str {
    match command.rsplit("&& ").next().unwrap_or(command).split(' ').collect::<Vec<_>>()[..] {
        ["python3" | "pytest", ..] => "python",
        ["npm" | "pnpm" | "yarn", "test"] | ["node", ..] => "node",
        [program, ..] => program,
        [] => "",
    }
}

pub(super) fn within(folder: &str, command: &str) -> String {
    match folder.trim_end_matches('/') {
        "" => command.to_owned(),
        folder => format!("cd {} && {command}", quote(&format!("./{folder}"))),
    }
}

pub(crate) fn quote(word: &str) -> String {
    shlex::try_quote(word).expect("a path holds no NUL").into_owned()
}
