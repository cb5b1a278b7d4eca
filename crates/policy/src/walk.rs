//! Follows a script through every state that the shell may be in, and judges each command in each.
//!
//! The meaning of a command depends on the working folder and the variables, and those depend on
//! which earlier commands succeeded. Nothing is run, so all outcomes are followed:
//!
//! 1. The walk starts with one state.
//! 2. Each command gives the states after success and those after failure. A `cd` that can fail
//!    leaves two different ones.
//! 3. `&&`, `||` and `if` pass on the states of the matching outcome. Code that seems unreachable
//!    is judged too, in case we are wrong about it.
//! 4. A loop is repeated until it leads to no new state.
//!
//! The number of states and the total work are bounded, so that no line can keep the policy busy.

use crate::call::CallState;
use crate::judge::{Judge, Shell, Stream};
use crate::rule;
use crate::syntax::{self, Body, Chain, Command, Fault, Pipeline, Redirect, Script, Word};

const MAX_STATES: usize = 16;
const FUEL_PER_COMMAND: usize = 50;

/// The states that the shell may be in after a command, by whether that succeeded.
#[derive(Clone, Debug, Default)]
pub(crate) struct EndStates {
    pub(crate) ok: Vec<Shell>,
    pub(crate) failed: Vec<Shell>,
}

impl EndStates {
    pub(crate) fn either(shells: Vec<Shell>) -> Self {
        Self { ok: shells.clone(), failed: shells }
    }

    fn all(self) -> Vec<Shell> {
        merged(self.ok, self.failed)
    }

    fn with(self, other: Self) -> Self {
        Self { ok: merged(self.ok, other.ok), failed: merged(self.failed, other.failed) }
    }

    /// Takes the states with this outcome. Code that cannot be reached is judged all the same.
    fn take(&mut self, failed: bool) -> Vec<Shell> {
        let (wanted, other) =
            if failed { (&mut self.failed, &self.ok) } else { (&mut self.ok, &self.failed) };
        if wanted.is_empty() { other.clone() } else { std::mem::take(wanted) }
    }
}

impl Judge<'_> {
    pub(crate) fn line(&mut self, line: &str, shell: Shell, input: Stream) -> EndStates {
        if !self.spend(line.len()) {
            return EndStates::default();
        }
        let (script, fault) = syntax::parse(line);
        let ends = self.script(&script, vec![shell], &input);
        if let Some(Fault(rule, word)) = fault {
            self.raise(rule, &word);
        }
        // Shells disagree on whether a carriage return ends a word, and a person cannot see one.
        if let Some(control) =
            line.trim_end().chars().find(|&c| c.is_control() && !"\n\t".contains(c))
        {
            self.raise(rule::MALFORMED, &control.escape_default().to_string());
        }
        ends
    }

    fn script(&mut self, script: &Script, shells: Vec<Shell>, input: &Stream) -> EndStates {
        script
            .iter()
            .fold(EndStates::either(shells), |ends, chain| self.chain(chain, ends.all(), input))
    }

    fn chain(&mut self, chain: &Chain, shells: Vec<Shell>, input: &Stream) -> EndStates {
        let mut ends = EndStates { ok: shells.clone(), failed: Vec::new() };
        for pipeline in &chain.pipelines {
            let ran = self.pipeline(pipeline, ends.take(pipeline.on_failure), input);
            ends = ends.with(ran);
        }
        if chain.in_background { EndStates::either(shells) } else { ends }
    }

    fn pipeline(
        &mut self,
        pipeline: &Pipeline,
        mut shells: Vec<Shell>,
        input: &Stream,
    ) -> EndStates {
        if shells.len() > MAX_STATES {
            self.raise(rule::UNKNOWN_VALUE, "the working directory");
            shells.truncate(MAX_STATES);
        }
        let mut ends = EndStates::default();
        let mut stream = input.clone();
        for command in &pipeline.commands {
            let input = std::mem::replace(&mut stream, Stream::Piped);
            ends = EndStates::default();
            for shell in &shells {
                let mut state = CallState::new(shell.clone(), input.clone());
                ends = ends.with(self.command(command, &mut state));
                stream = state.output;
            }
        }
        // Bash runs the last command of a pipeline in a subshell, and zsh does not.
        if pipeline.commands.len() > 1 {
            ends = ends.with(EndStates::either(shells));
        }
        if pipeline.negated { EndStates { ok: ends.failed, failed: ends.ok } } else { ends }
    }

    fn command(&mut self, command: &Command, state: &mut CallState) -> EndStates {
        if !self.spend(
            FUEL_PER_COMMAND + state.shell.weight() + 20 * (self.heads.len() + self.jumps.len()),
        ) {
            return EndStates::default();
        }
        command.redirects.iter().for_each(|redirect| self.redirect(redirect, &command.body, state));
        let start = vec![state.shell.clone()];
        let input = state.input.clone();
        let ends = match &command.body {
            Body::Simple(words) => self.simple(words, state),
            Body::Group(script) => self.script(script, start.clone(), &input),
            Body::Subshell(script) => {
                self.script(script, start.clone(), &input);
                EndStates::either(start.clone())
            }
            Body::If(branches) => self.conditional(branches, start.clone(), &input),
            Body::Loop(script) => self.repeat(script, start.clone(), &input),
            Body::For { name, words, body } => self.for_each(name, words, body, state),
            Body::Unfollowed(keyword, script) => {
                self.raise(rule::INLINE_CODE, keyword);
                self.script(script, start.clone(), &input)
            }
        };
        // A redirect that fails keeps its command from running.
        if command.redirects.is_empty() {
            ends
        } else {
            ends.with(EndStates { ok: Vec::new(), failed: start })
        }
    }

    fn conditional(
        &mut self,
        branches: &[(Script, Script)],
        mut shells: Vec<Shell>,
        input: &Stream,
    ) -> EndStates {
        let mut ends = EndStates::default();
        for (condition, branch) in branches {
            let mut tested = self.script(condition, shells, input);
            ends = ends.with(self.script(branch, tested.clone().take(false), input));
            shells = tested.take(true);
        }
        let has_else = branches.last().is_some_and(|(condition, _)| condition.is_empty());
        if has_else { ends } else { ends.with(EndStates::either(shells)) }
    }

    /// Runs `script` until it leads to no new state.
    fn repeat(&mut self, script: &Script, mut shells: Vec<Shell>, input: &Stream) -> EndStates {
        let mut known = 0;
        while known < shells.len() && shells.len() <= MAX_STATES + 1 {
            known = shells.len();
            // The loop may be left after any of its commands.
            shells = merged(shells, self.jumps.clone());
            for chain in script {
                shells = merged(shells.clone(), self.chain(chain, shells, input).all());
            }
        }
        EndStates::either(merged(shells, self.jumps.clone()))
    }

    fn for_each(
        &mut self,
        name: &str,
        words: &[Word],
        body: &Script,
        state: &CallState,
    ) -> EndStates {
        let mut values: Vec<_> =
            words.iter().flat_map(|word| self.expand(word, &state.shell)).collect();
        values.resize(values.len().max(1), String::new());
        let mut shells = vec![state.shell.clone()];
        for value in values {
            shells.iter_mut().for_each(|shell| self.assign(name, &value, shell));
            shells = merged(self.script(body, shells, &state.input).all(), self.jumps.clone());
        }
        // After a `break` it may have any of the values.
        shells.iter_mut().for_each(|shell| _ = shell.variables.remove(name));
        EndStates::either(merged(shells, vec![state.shell.clone()]))
    }

    fn redirect(&mut self, redirect: &Redirect, body: &Body, state: &mut CallState) {
        match redirect {
            Redirect::Read(source) => {
                self.expand(source, &state.shell)
                    .iter()
                    .for_each(|path| self.read(path, &state.shell));
                state.input = Stream::Text(String::new());
            }
            Redirect::Write { target, truncates } => {
                for path in self.expand(target, &state.shell) {
                    self.write(&path, &state.shell);
                    self.note_redirect(&path, &state.shell);
                    if shows_old_version(body, &path) {
                        self.raise(rule::DISCARD, &format!("git show > {path}"));
                    }
                    if *truncates
                        && prints_nothing(body)
                        && state.shell.folder.join(&path).is_file()
                    {
                        self.raise(rule::DELETE, &format!("> {path}"));
                    }
                }
            }
            Redirect::Text(text) => {
                let units = text.get().map_or(&[][..], |word| &word.units);
                state.input = Stream::Text(self.value(units, &state.shell));
                self.spend(units.len());
            }
        }
    }
}

fn shows_old_version(body: &Body, path: &str) -> bool {
    let Body::Simple(words) = body else { return false };
    let is_version =
        |word: &Word| word.literal().is_some_and(|it| it.ends_with(&format!(":{path}")));
    words.first().is_some_and(|program| program.raw == "git") && words.iter().any(is_version)
}

fn prints_nothing(body: &Body) -> bool {
    let Body::Simple(words) = body else { return false };
    let words: Vec<_> =
        words.iter().map(|word| word.literal().unwrap_or_else(|| word.raw.clone())).collect();
    let words: Vec<_> = words.iter().map(String::as_str).filter(|word| !word.is_empty()).collect();
    matches!(
        words[..],
        [] | [":" | "true" | "false" | "echo" | "printf"] | ["cat", "/dev/null"] | ["echo", "-n"]
    )
}

fn merged(mut shells: Vec<Shell>, more: Vec<Shell>) -> Vec<Shell> {
    for shell in more {
        if !shells.contains(&shell) {
            shells.push(shell);
        }
    }
    shells
}
