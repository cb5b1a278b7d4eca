//! Maven, Gradle and `java`.

use crate::call::CallState;
use crate::judge::Judge;
use crate::options::Call;
use crate::rule;
use crate::table::Role;
use crate::variables::lists;

/// Maven fetches the plugin for any prefix, and many plugins start servers or containers. These
/// only build, test and check.
const MAVEN_PLUGINS: &str = "compiler resources jar war source javadoc site assembly surefire surefire-report \
    failsafe jacoco pitest dependency help enforcer versions checkstyle pmd spotbugs spotless fmt formatter \
    spring-javaformat prettier impsort license apache-rat ktlint detekt kotlin scala scalafmt protobuf \
    openapi-generator spring-boot quarkus";
/// These Maven goals sound like everyday work, but fetch what the project does not declare.
const FETCHING_GOALS: &str = "dependency:get dependency:copy dependency:unpack archetype:*";
/// These show the user's settings.
const RISKY_GOALS: &str = "help:effective-settings help:system help:evaluate";
/// Here `clean` empties only the build folder, and `install` fills only a local cache or that folder.
const STOCK_TASKS: &str = "clean cleanTest install installDist apiDump bundleDebug bundleRelease";

pub(super) fn maven(judge: &mut Judge<'_>, call: &Call<'_>, state: &mut CallState) {
    // A profile may bind any goal to the build. A name after `!` or `-` turns one off.
    let joined = call.options.iter().filter_map(|option| option.name.strip_prefix("-P"));
    let profiles = joined.chain(call.values("-P -activate-profiles")).flat_map(|it| it.split(','));
    profiles.filter(|it| !it.starts_with(['!', '-'])).for_each(|it| judge.job(it, state));

    for goal in &call.operands {
        // `group:artifact:goal` fetches a plugin.
        if goal.contains('.') || goal.matches(':').count() > 1 || lists(FETCHING_GOALS, goal) {
            judge.raise(rule::NETWORK, goal);
        }
        task(judge, call, goal, state);
        let plugin = goal.split_once(':').map(|(plugin, _)| plugin);
        if plugin.is_some_and(|it| !lists(MAVEN_PLUGINS, it)) || lists(RISKY_GOALS, goal) {
            judge.raise(rule::RISKY, goal);
        }
    }
}

pub(super) fn gradle(judge: &mut Judge<'_>, call: &Call<'_>, state: &mut CallState) {
    for path in &call.operands {
        // In `:uploads:test`, all but the last part names a module.
        let name = path.rsplit(':').next().unwrap_or(path);
        if is_documentation(name) && !name.starts_with("deploy") {
            judge.job(name, state);
        } else {
            task(judge, call, name, state);
        }
    }
    let arguments = call.values("--args").flat_map(str::split_whitespace);
    judge.own_arguments(&arguments.map(str::to_owned).collect::<Vec<_>>(), state);
}

/// It runs a jar, a class or a source file, and the other operands are that program's arguments.
pub(super) fn java(judge: &mut Judge<'_>, call: &Call<'_>, state: &mut CallState) {
    if let Some((program, arguments)) = call.operands.split_first() {
        judge.argument(Role::Read, program, state);
        judge.project_program(program, arguments, state);
    }
}

fn task(judge: &mut Judge<'_>, call: &Call<'_>, name: &str, state: &CallState) {
    if lists("deploy* release:*", name) {
        judge.raise(rule::NAMED_PUBLISH, name);
    }
    if !lists(STOCK_TASKS, name) {
        judge.task(call.name, name, state);
    }
}

/// Whether a Gradle task is named as `aggregateJavadocs` and `groovydoc` are.
fn is_documentation(name: &str) -> bool {
    let singular = name.strip_suffix('s').unwrap_or(name);
    name.chars().all(char::is_alphanumeric) && singular.to_lowercase().ends_with("doc")
}
