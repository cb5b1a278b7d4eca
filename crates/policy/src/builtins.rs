//! The commands that change the shell itself.

use crate::call::CallState;
use crate::judge::{Judge, Shell, Stream};
use crate::walk::EndStates;
use crate::{paths, rule};

const SET_WORDS: &[&str] = &["pipefail", "errexit", "nounset", "xtrace"];

impl Judge<'_> {
    /// Judges `arguments` if they call such a command.
    pub(crate) fn builtin(&mut self, arguments: &[String], state: &mut CallState) -> bool {
        let name = arguments[0].as_str();
        let rest = &arguments[1..];
        let (options, operands) =
            rest.split_at(rest.iter().take_while(|it| it.len() > 1 && it.starts_with('-')).count());
        let only = |known: &[&str]| options.iter().all(|option| known.contains(&option.as_str()));
        let is_understood = match name {
            "cd" | "pushd" | "popd" => {
                self.change_folder(name, operands, state) && only(&["--", "-L"])
            }
            "command" if !options.is_empty() && only(&["-v", "-V"]) => true,
            "command" | "builtin" | "exec" => {
                let takes_name = options.last().is_some_and(|option| option == "-a");
                self.call(operands.get(usize::from(takes_name)..).unwrap_or_default(), state);
                only(&["--", "-p"]) && !operands.is_empty()
            }
            "break" | "continue" => {
                self.jumps
                    .extend((!self.jumps.contains(&state.shell)).then(|| state.shell.clone()));
                true
            }
            "eval" => {
                state.ends =
                    Some(self.line(&operands.join(" "), state.shell.clone(), state.input.clone()));
                only(&["--"])
            }
            "export" => {
                for (name, value) in operands.iter().filter_map(|it| it.split_once('=')) {
                    self.export(name, value, &state.shell);
                    state.shell.variables.insert(name.to_owned(), value.to_owned());
                }
                only(&[]) && !operands.is_empty() && operands.iter().all(|it| it.contains('='))
            }
            "read" | "unset" => {
                for name in operands {
                    self.assign(name, "", &mut state.shell);
                    state.shell.variables.remove(name);
                }
                only(&["-r"])
            }
            "set" => {
                let is_letters = |word: &str| {
                    word.strip_prefix(['-', '+'])
                        .is_some_and(|it| it.chars().all(|c| "euxo".contains(c)))
                };
                !rest.is_empty()
                    && rest
                        .iter()
                        .all(|word| is_letters(word) || SET_WORDS.contains(&word.as_str()))
            }
            "source" | "." => {
                self.source(name, operands, state);
                true
            }
            "trap" => {
                operands
                    .iter()
                    .take(1)
                    .for_each(|action| _ = self.line(action, state.shell.clone(), Stream::Nothing));
                false
            }
            _ => return false,
        };
        if !is_understood {
            self.raise(rule::UNKNOWN_OPTION, &arguments.join(" "));
        }
        true
    }

    fn change_folder(&mut self, name: &str, operands: &[String], state: &mut CallState) -> bool {
        let mut after = state.shell.clone();
        let target = match (name, operands) {
            ("popd", []) => after.pushed_folders.pop(),
            ("cd", []) => Some(self.home().to_owned()),
            ("cd", [back]) if back == "-" => after.previous_folder.take(),
            ("cd" | "pushd", [path]) if !path.starts_with(['+', '-']) => Some(path.into()),
            _ => None,
        };
        let Some(target) = target else { return false };
        self.read(&target.to_string_lossy(), &state.shell);

        let before = &state.shell;
        after.folder = paths::lexical(&before.folder.join(&target));
        after.previous_folder = Some(before.folder.clone());
        after.pushed_folders.extend((name == "pushd").then(|| before.folder.clone()));
        let can_fail = self.has_moved_files || !before.folder.join(&target).is_dir();
        state.ends = Some(EndStates {
            ok: vec![after],
            failed: Vec::from_iter(can_fail.then(|| before.clone())),
        });
        true
    }

    fn source(&mut self, name: &str, operands: &[String], state: &mut CallState) {
        let file = operands.first().map_or("", |file| file.trim_start_matches("./"));
        if matches!(state.input, Stream::Piped | Stream::Names) {
            self.raise(rule::PIPE_TO_SHELL, name);
        }
        let is_activation =
            ["env/bin/activate", "env/Scripts/activate"].iter().any(|it| file.ends_with(it));
        let is_just_written =
            self.redirected.contains(&paths::lexical(&state.shell.folder.join(file)));
        if !is_activation || is_just_written {
            self.raise(rule::SOURCED, &format!("{name} {file}"));
        }
        self.read(file, &state.shell);
    }

    /// Sets a variable of the shell's own. If the environment has it, programs see the change.
    pub(crate) fn assign(&mut self, name: &str, value: &str, shell: &mut Shell) {
        if !crate::variables::is_scratch(name) {
            self.export(name, value, shell);
        }
        shell.variables.insert(name.to_owned(), value.to_owned());
    }
}
