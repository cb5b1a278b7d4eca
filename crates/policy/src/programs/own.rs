//! The project's own scripts and programs. They can do no more than its tests, so they are judged by
//! their names and by the paths that they are given.

use crate::call::{CallState, program_name};
use crate::judge::Judge;
use crate::table::Role;
use crate::variables::lists;
use crate::{names, paths, rule, table};

/// The word after one of these options picks tests, and may say anything.
const FILTERS: &str = "-k -g --grep --filter -run --testNamePattern";
/// These take no value, so a subcommand may still follow them.
const SWITCHES: &str = "-- -v -vv -q -y --verbose --quiet --yes";
const TEST_ENDINGS: &[&str] = &["_test", "_tests", "_spec", ".test", ".spec", "Test", "Tests"];

impl Judge<'_> {
    /// A file of the sandbox that is run directly, or by a shell.
    pub(crate) fn own_file(&mut self, path: &str, arguments: &[String], state: &mut CallState) {
        self.argument(Role::Read, path, state);
        let name = program_name(path);
        let file = paths::lexical(&state.shell.folder.join(path));
        if self.redirected.contains(&file) {
            self.raise(rule::JUST_WRITTEN, path);
        }
        if names::installs(name) {
            self.raise(rule::RISKY, path);
        }
        self.project_program(path, arguments, state);
        // A test program may be made by the build that comes before it.
        if !file.is_file() && !self.built.contains(&file) && !names::is_everyday(path) {
            self.raise(rule::MISSING_FILE, path);
        }
    }

    /// A program of the project's own, whose options the policy cannot know.
    pub(crate) fn project_program(
        &mut self,
        path: &str,
        arguments: &[String],
        state: &mut CallState,
    ) {
        // `node_modules/rimraf/bin.js` is rimraf.
        let package = path
            .rsplit_once("node_modules/")
            .and_then(|(_, it)| it.trim_start_matches(".bin/").split('/').next());
        if let Some(rule) = package.and_then(|package| table::find(package)?.always) {
            self.raise(rule, path);
        }
        let name = program_name(path);
        // `deploy/run.sh` says what it is by its folder.
        let folder = path.rsplit('/').nth(1).unwrap_or_default();
        if names::uses_containers(name) && !is_test(name) {
            self.raise(rule::CONTAINER, path);
        }
        if (names::is_risky(name) || names::ships(folder)) && !is_test(name) {
            self.raise(rule::RISKY, path);
        }
        self.own_arguments(arguments, state);
    }

    /// The first words may be subcommands. A later one counts only if it ships something, or
    /// is an option that destroys something.
    pub(super) fn own_arguments(&mut self, arguments: &[String], state: &mut CallState) {
        let mut may_be_subcommand = true;
        let mut previous = "";
        for word in arguments {
            let is_name = !word.contains(['/', '.']);
            may_be_subcommand &= is_name && (!word.starts_with('-') || lists(SWITCHES, word));
            let is_filter = lists(FILTERS, previous) || word.contains(' ');
            let option = word.split('=').next().filter(|it| it.starts_with("--"));
            let is_drastic = names::ships(word) || option.is_some_and(names::destroys);
            let counts = is_name && !is_filter && is_drastic && !word.starts_with("--no-");
            if (counts || may_be_subcommand && names::is_risky(word)) && !is_test(word) {
                self.raise(rule::RISKY, word);
            }
            previous = word;
        }
        self.passed_on(arguments, state);
    }

    /// Whether `python -m MODULE` would run code of the project's.
    pub(super) fn has_python_module(&self, module: &str, state: &CallState) -> bool {
        let top = module.split('.').next().filter(|it| crate::syntax::is_name(it));
        let path = module.replace('.', "/");
        top.is_some()
            && ["", "src"].iter().any(|root| {
                let path = state.shell.folder.join(root).join(&path);
                path.join("__main__.py").is_file() || path.with_extension("py").is_file()
            })
    }
}

/// `test_deploy.py` and `deploy_test.rb` are tests. `test-and-deploy.sh` and `reset-test-db.sh` are not.
fn is_test(name: &str) -> bool {
    let stem = name.rsplit_once('.').map_or(name, |(stem, _)| stem);
    let first = stem.split(['_', '-', ':', '.']).next().unwrap_or(stem);
    let ends_as_test = !name.ends_with(".sh") && TEST_ENDINGS.iter().any(|it| stem.ends_with(it));
    (lists("test tests spec", first) || ends_as_test) && !names::has_word(name, "and")
}
