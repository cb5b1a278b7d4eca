//! `*`, `?` and `[…]`, matched against the files that are there now.

use globset::{GlobBuilder, GlobMatcher};

use crate::expand::text;
use crate::judge::{Judge, Shell};
use crate::rule;
use crate::syntax::Unit;

const FUEL_PER_GLOB: usize = 2000;
const FUEL_PER_ENTRY: usize = 4;

impl Judge<'_> {
    /// The paths that `word` matches, in order. A word that is no glob matches none.
    pub(crate) fn glob(&mut self, word: &[Unit], shell: &Shell) -> Vec<String> {
        if !is_glob(word) {
            return Vec::new();
        }
        let parts: Vec<_> =
            word.split(|unit| matches!(unit, Unit::Bare('/') | Unit::Quoted('/'))).collect();
        let mut paths = vec![String::new()];
        for (index, part) in parts.iter().enumerate() {
            let slash = if index + 1 < parts.len() { "/" } else { "" };
            let literal = text(part);
            if !is_glob(part) {
                paths.iter_mut().for_each(|path| path.extend([&literal, slash]));
                continue;
            }
            let Some(matcher) =
                self.spend(FUEL_PER_GLOB + part.len()).then(|| matcher(part)).flatten()
            else {
                self.raise(rule::UNKNOWN_VALUE, &text(word));
                return Vec::new();
            };
            let mut matches = Vec::new();
            for path in paths {
                let entries = shell.folder.join(&path).read_dir().into_iter().flatten().flatten();
                let names = entries.map(|entry| entry.file_name().to_string_lossy().into_owned());
                // Before bash 5.2, `.*/x` also matches `../x`.
                let names = names.chain((!slash.is_empty()).then(|| "..".to_owned()));
                let names = names.take_while(|_| self.spend(FUEL_PER_ENTRY));
                let names = names.filter(|name| literal.starts_with('.') || !name.starts_with('.'));
                matches.extend(
                    names
                        .filter(|name| matcher.is_match(name))
                        .map(|name| format!("{path}{name}{slash}")),
                );
            }
            paths = matches;
        }
        paths.retain(|path| shell.folder.join(path).symlink_metadata().is_ok());
        paths.sort();
        paths
    }
}

fn is_glob(units: &[Unit]) -> bool {
    let mut from_bracket = units.iter().skip_while(|unit| **unit != Unit::Bare('[')).skip(2);
    units.iter().any(|unit| matches!(unit, Unit::Bare('*' | '?')))
        || from_bracket.any(|unit| *unit == Unit::Bare(']'))
}

/// `None` for a pattern that bash may read otherwise, such as one with `[[:alpha:]]`.
fn matcher(part: &[Unit]) -> Option<GlobMatcher> {
    let mut pattern = String::new();
    for unit in part {
        match unit {
            Unit::Bare('*') if pattern.ends_with('*') && !pattern.ends_with("\\*") => {}
            Unit::Bare(c) if !"{}\\".contains(*c) => pattern.push(*c),
            Unit::Bare(c) | Unit::Quoted(c) => pattern.extend(['\\', *c]),
            _ => {}
        }
    }
    let is_simple =
        pattern.len() < 1000 && !["[:", "[=", "[."].iter().any(|class| pattern.contains(class));
    let glob = GlobBuilder::new(&pattern).backslash_escape(true).allow_unclosed_class(true).build();
    glob.ok().filter(|_| is_simple).map(|glob| glob.compile_matcher())
}
