//! One call of one program.

use std::path::Path;

use crate::judge::{Judge, Shell, Stream};
use crate::syntax::{MAX_DEPTH, Word};
use crate::variables::lists;
use crate::walk::EndStates;
use crate::{Decision, rule, table};

/// A program in one of these folders is taken to be what its name says.
const SYSTEM_FOLDERS: &[&str] = &["/bin", "/usr/bin", "/usr/local/bin", "/opt/homebrew/bin"];
const LOOKERS: &[&str] = &[
    "cat", "cut", "diff", "echo", "find", "grep", "head", "jq", "ls", "nl", "pitcrew", "printf",
    "pwd", "rg", "sed", "sleep", "sort", "stat", "tail", "test", "tree", "true", "wc", "which",
];
const GIT_LOOKERS: &[&str] =
    &["blame", "diff", "grep", "log", "ls-files", "rev-parse", "show", "status"];
/// Package managers put the programs of a project's dependencies in these folders.
const TOOL_FOLDERS: &[&str] = &["node_modules/.bin", ".venv/bin", "venv/bin", "vendor/bin"];
/// Frameworks put these programs in the project itself, at its top or in `bin`.
const LAUNCHERS: &str = "gradlew mvnw manage.py artisan console rails rake bundle rspec rubocop brakeman \
    standardrb phpunit composer composer.phar setup.py";
/// Distributions install these with a version at the end of the name.
const VERSIONED: &str =
    "python pip php ruby gcc g++ clang clang++ clang-format clang-tidy run-clang-tidy";

/// The shell's state and the input for one call, and what the call leaves for the next.
pub(crate) struct CallState {
    pub(crate) shell: Shell,
    pub(crate) input: Stream,
    pub(crate) output: Stream,
    /// Set by the few commands after which success and failure differ.
    pub(crate) ends: Option<EndStates>,
}

impl CallState {
    pub(crate) fn new(shell: Shell, input: Stream) -> Self {
        Self { shell, input, output: Stream::Piped, ends: None }
    }
}

impl Judge<'_> {
    pub(crate) fn simple(&mut self, words: &[Word], state: &mut CallState) -> EndStates {
        let (assignments, words) = words.split_at(words.iter().map_while(Word::assignment).count());
        for (name, value) in assignments.iter().filter_map(Word::assignment) {
            let value = self.value(value, &state.shell);
            match words {
                [] => self.assign(name, &value, &mut state.shell),
                _ => self.export(name, &value, &state.shell),
            }
        }
        let (arguments, tilde_names) = self.expand_command(words, &state.shell);
        let outer = std::mem::replace(&mut self.tilde_names, tilde_names);
        self.call(&arguments, state);
        if std::mem::replace(&mut self.tilde_names, outer).iter().any(|it| !it.is_text) {
            self.raise(rule::UNKNOWN_VALUE, "~name");
        }
        state.ends.take().unwrap_or_else(|| EndStates::either(vec![state.shell.clone()]))
    }

    /// A command that the shell itself runs, so that it may change the shell.
    pub(crate) fn call(&mut self, arguments: &[String], state: &mut CallState) {
        let Some(program) = arguments.first().filter(|_| self.spend(arguments.len())) else {
            return;
        };
        if self.depth == MAX_DEPTH {
            return self.raise(rule::TOO_LARGE, program);
        }
        let was_waived = self.is_waived;
        self.apply_team_rules(arguments, state);
        self.depth += 1;
        if !self.builtin(arguments, state) {
            self.program(arguments, state);
        }
        self.depth -= 1;
        self.is_waived = was_waived;
    }

    /// A command that a wrapper starts as a process of its own.
    pub(crate) fn spawn(&mut self, arguments: &[String], state: &mut CallState) {
        let mut child = CallState::new(Shell::at(state.shell.folder.clone()), state.input.clone());
        self.call(arguments, &mut child);
        state.output = child.output;
    }

    pub(crate) fn apply_team_rules(&mut self, arguments: &[String], state: &CallState) {
        for verdict in self.team.iter().filter_map(|rule| rule.objects_to(arguments)) {
            if verdict.decision > self.worst.decision {
                self.worst = verdict;
            }
        }
        if let Some(rest) = self.team.iter().find_map(|rule| rule.allows(arguments)) {
            rest.iter().for_each(|word| self.mention(word, &state.shell));
            self.is_waived = true;
            if self.worst.decision == Decision::Allow {
                self.worst = rule::allowed("team-allow", "The team's policy allows it.");
            }
        }
    }

    fn program(&mut self, arguments: &[String], state: &mut CallState) {
        let program = &arguments[0];
        let name = program_name(&arguments[0]);
        let folder = program.rsplit_once('/').map(|(folder, _)| folder);
        let folder = folder.filter(|it| !SYSTEM_FOLDERS.contains(it));
        let is_inside = folder.is_some() && self.is_inside(program, &state.shell);
        if let Some(folder) = folder.filter(|_| Path::new(program).is_relative()) {
            self.read(folder, &state.shell);
        }
        // A virtual environment's `python` is a link that leads out of the sandbox.
        let is_tool = is_installed_tool(program)
            && folder.is_some_and(|it| !it.is_empty() && self.is_inside(it, &state.shell));
        // `scripts/test` is not the shell's `test`.
        let is_own = is_inside && !is_tool && (name == "test" || table::find(name).is_none());
        if folder.is_some() && !is_tool && !is_own {
            self.raise(rule::UNKNOWN_PROGRAM, program);
        }
        // A program may have its own `-C`, which the shell does not follow.
        let mut own = CallState::new(Shell::at(state.shell.folder.clone()), state.input.clone());
        let acts = is_own || !only_looks(name, &arguments[1..]);
        let was_acting = std::mem::replace(&mut self.is_acting, acts);
        match table::find(name) {
            _ if is_own => self.own_file(program, &arguments[1..], &mut own),
            Some(entry) => self.apply(entry, name, &arguments[1..], &mut own),
            None if is_tool && self.declares(name) => {
                self.project_program(program, &arguments[1..], &mut own)
            }
            None => self.unknown(program, &arguments[1..], state),
        }
        if self.context.in_sight.is_some() {
            self.read(".", &own.shell);
        }
        self.is_acting = was_acting;
        state.output = own.output;
    }

    pub(crate) fn unknown(&mut self, name: &str, arguments: &[String], state: &CallState) {
        self.raise(rule::UNKNOWN_PROGRAM, name);
        arguments.iter().for_each(|word| self.mention(word, &state.shell));
    }
}

/// Whether the file at `path` is taken to be the tool that its name says.
pub(crate) fn is_installed_tool(path: &str) -> bool {
    let (folder, name) = path.rsplit_once('/').unwrap_or(("", path));
    TOOL_FOLDERS.iter().any(|it| Path::new(folder).ends_with(it)) || lists(LAUNCHERS, name)
}

/// Whether it changes no file but those that its arguments name as written.
fn only_looks(name: &str, arguments: &[String]) -> bool {
    match name {
        _ if matches!(arguments, [only] if only == "--version" || only == "--help") => true,
        "git" => arguments.first().is_some_and(|it| GIT_LOOKERS.contains(&it.as_str())),
        _ => LOOKERS.contains(&name),
    }
}

/// `/usr/bin/python3.12` is `python`, and `clang-format-18` is `clang-format`.
pub(crate) fn program_name(program: &str) -> &str {
    let name = program.rsplit('/').next().unwrap_or(program);
    let unversioned = name.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.');
    let unversioned =
        unversioned.strip_suffix('-').filter(|_| unversioned != name).unwrap_or(unversioned);
    if lists(VERSIONED, unversioned) { unversioned } else { name }
}
