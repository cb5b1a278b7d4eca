//! Maven and Gradle fetch what they need as they run, so there is nothing to install.

use crate::Files;
use crate::commands::manifests::{Manifest, captures};
use crate::commands::shell::ShellCall;
use crate::commands::trace::{Meaning, Role};
use crate::commands::{Commands, Repository, TestCommand, folders};

const PROGRAMS: &[&str] = &["mvn", "mvnw", "gradle", "gradlew"];

pub(super) const COMMANDS: Commands = Commands {
    name: "jvm",
    programs: PROGRAMS,
    manifests: &[
        Manifest {
            is_at: |path| path.file_name() == "pom.xml",
            packages: |text| Some(captures(r"<dependency>(?s:.*?)<artifactId>([^<]+)", text)),
        },
        Manifest {
            is_at: |path| path.file_name().starts_with("build.gradle"),
            packages: |text| Some(captures(r#"["'][\w.-]+:([\w.-]+):[^"']+["']"#, text)),
        },
    ],
    install_inputs: &[],
    tests,
    installs: |_| Vec::new(),
    meaning,
};

fn tests(repository: &Repository<'_>) -> Vec<TestCommand> {
    let mut commands = Vec::new();
    for (name, line) in [("pom.xml", "mvn -q test"), ("gradlew", "./gradlew test")] {
        let projects = folders::outermost(&repository.files, &[name]);
        commands.extend(projects.iter().map(|file| TestCommand::in_folder(file.folder(), line)));
    }
    commands
}

fn meaning(_: &Files<'_>, call: &ShellCall) -> Option<Meaning> {
    let runs_tests = call.has_any(&["test", "verify", "check", "build", "package", "install"]);
    let role = if runs_tests { Role::Tests } else { Role::Unknown };
    PROGRAMS.contains(&call.program()).then_some(Meaning::Does(role))
}
