//! Sorting a program's arguments by its table entry, and judging each for what it is.

use crate::call::CallState;
use crate::judge::Judge;
use crate::table::{Entry, Role};
use crate::variables::lists;
use crate::{names, paths, rule};

/// A program's arguments, sorted. Its options have been judged, and its operands not yet.
pub(crate) struct Call<'a> {
    /// Such as `git push`.
    pub(crate) name: &'a str,
    pub(crate) entry: Entry,
    pub(crate) options: Vec<GivenOption<'a>>,
    pub(crate) operands: Vec<String>,
    /// How many operands stood before `--`, if it was given.
    pub(crate) before_dashes: Option<usize>,
}

pub(crate) struct GivenOption<'a> {
    /// As the table spells it.
    pub(crate) name: String,
    /// As the command spells it, which may be `--config` or `/config` for `-config`.
    pub(crate) written: String,
    pub(crate) role: Role,
    pub(crate) value: Option<&'a str>,
}

impl<'a> Call<'a> {
    /// Whether one of `names`, a list of words, was given.
    pub(crate) fn has(&self, names: &str) -> bool {
        self.options.iter().any(|option| lists(names, &option.name))
    }

    pub(crate) fn values(&self, names: &str) -> impl Iterator<Item = &'a str> {
        self.options
            .iter()
            .filter(|option| lists(names, &option.name))
            .filter_map(|option| option.value)
    }

    /// The operands, each with its role.
    pub(crate) fn roles(&self) -> impl Iterator<Item = (Role, &String)> {
        let has_pattern = self.options.iter().any(|it| {
            it.name == "--files" || it.role == Role::Read && lists("-f --file", &it.name)
        }) || self.options.iter().any(|it| it.role == Role::Pattern);
        let roles = self
            .entry
            .operands
            .iter()
            .copied()
            .filter(move |role| *role != Role::Pattern || !has_pattern);
        let further =
            self.entry.operands.last().copied().unwrap_or(Role::Ruled(rule::UNKNOWN_OPTION));
        roles.chain(std::iter::repeat(further)).zip(&self.operands)
    }

    /// Takes the options in one `word`, and from `rest` a value that follows it.
    fn take_options(&mut self, word: &'a str, rest: &mut &'a [String]) {
        if let Some(setting) = self.joined_property(word) {
            let name = word[..word.len() - setting.len()].to_owned();
            let value = Some(setting.trim_start_matches('='));
            let written = name.clone();
            return self.options.push(GivenOption { name, written, role: Role::Property, value });
        }
        let mut value_of = |role: Role, attached: Option<&'a str>| match role {
            Role::Flag | Role::Ruled(_) => attached,
            _ => attached.or_else(|| rest.split_off_first().map(String::as_str)),
        };
        let joiners: &[char] = if self.entry.msbuild { &['=', ':'] } else { &['='] };
        let (written, attached) =
            word.split_once(joiners).map_or((word, None), |(name, value)| (name, Some(value)));
        let name =
            &written.strip_prefix('/').map_or_else(|| written.to_owned(), |it| format!("-{it}"));
        let name = name
            .strip_prefix('-')
            .filter(|it| self.entry.single_dash && it.starts_with('-'))
            .unwrap_or(name);
        let is_count = name.len() > 1 && name[1..].bytes().all(|b| b.is_ascii_digit());
        let whole = self.role(name).or_else(|| self.role("-NUMBER").filter(|_| is_count));

        if whole.is_some() || name.starts_with("--") || self.entry.single_dash {
            let role = whole.unwrap_or_else(|| self.abbreviated(name));
            return self.options.push(GivenOption {
                name: name.to_owned(),
                written: written.to_owned(),
                role,
                value: value_of(role, attached),
            });
        }
        // `-Recurse` is PowerShell's, and `-o/etc/x` has a value that a table of flags does not know.
        let is_word = word.len() > 4
            && word[1..].starts_with(char::is_uppercase)
            && word.chars().skip(2).all(char::is_lowercase);
        if self.role("-LETTER").is_some() && (is_word || word.contains('/')) {
            let role = if is_word { Role::Ruled(rule::UNKNOWN_OPTION) } else { Role::Flag };
            return self.options.push(GivenOption {
                name: word.to_owned(),
                written: word.to_owned(),
                role,
                value: Some(word),
            });
        }
        for (index, letter) in word.char_indices().skip(1) {
            let name = format!("-{letter}");
            let digit = || self.role("-NUMBER").filter(|_| letter.is_ascii_digit());
            let role = self.role(&name).or_else(digit).or_else(|| self.role("-LETTER"));
            let role = role.unwrap_or(Role::Ruled(rule::UNKNOWN_OPTION));
            if !matches!(role, Role::Flag | Role::Ruled(_)) {
                let attached = Some(&word[index + letter.len_utf8()..]).filter(|it| !it.is_empty());
                return self.options.push(GivenOption {
                    written: name.clone(),
                    name,
                    role,
                    value: value_of(role, attached),
                });
            }
            self.options.push(GivenOption { written: name.clone(), name, role, value: None });
        }
    }

    /// `/nologo` and `/t:Build` are options to MSBuild, and `/etc/hosts` is a path.
    fn is_option(&self, word: &str) -> bool {
        let Some(rest) = word.strip_prefix('/').filter(|_| self.entry.msbuild) else {
            return word.len() > 1 && word.starts_with('-');
        };
        match rest.split_once(':') {
            Some((name, _)) => !name.contains('/'),
            None => self.role(&format!("-{rest}")).is_some() && !rest.contains('/'),
        }
    }

    /// The rule that `word` trips, if it is an option that the table spells out.
    pub(crate) fn rule_of(&self, word: &str) -> Option<&'static rule::Rule> {
        let name = word.split('=').next().unwrap_or(word);
        match self.entry.options.iter().find(|(_, list)| list.split(' ').any(|it| it == name))? {
            (Role::Ruled(rule), _) => Some(rule),
            _ => None,
        }
    }

    /// The setting in a word such as `-Dtest=CartTest`.
    fn joined_property(&self, word: &'a str) -> Option<&'a str> {
        let lists = self.entry.options.iter().filter(|(role, _)| *role == Role::Property);
        let mut options = lists.flat_map(|(_, list)| list.split(' '));
        options.find_map(|option| word.strip_prefix(option)).filter(|it| !it.is_empty())
    }

    /// An option that is spelt out wins over one that a `*` stands for.
    fn role(&self, name: &str) -> Option<Role> {
        let find = |fits: &dyn Fn(&str) -> bool| {
            self.entry.options.iter().find(|(_, list)| fits(list)).map(|it| it.0)
        };
        let spelt = find(&|list| list.split(' ').any(|option| option == name));
        spelt.or_else(|| match find(&|list| lists(list, name))? {
            Role::Flag if self.may_abbreviate(name).next().is_some() => {
                Some(self.abbreviated(name))
            }
            role => Some(role),
        })
    }

    /// Git, npm and the GNU tools take the start of a long option for the whole. It may also be an
    /// option that the table lacks, so it is never better than unknown.
    fn abbreviated(&self, name: &str) -> Role {
        let rules = self.may_abbreviate(name).chain([rule::UNKNOWN_OPTION]);
        Role::Ruled(
            rules
                .min_by_key(|rule| std::cmp::Reverse(rule.decision))
                .unwrap_or(rule::UNKNOWN_OPTION),
        )
    }

    /// The rules of the options that `name` is the start of.
    fn may_abbreviate(&self, name: &str) -> impl Iterator<Item = &'static rule::Rule> {
        let is_meant = move |list: &str| {
            name.len() > 2 && list.split(' ').any(|option| option.starts_with(name))
        };
        self.entry.options.iter().filter_map(move |(role, list)| match role {
            Role::Ruled(rule) if is_meant(list) => Some(*rule),
            _ => None,
        })
    }
}

impl Judge<'_> {
    pub(crate) fn apply<'a>(
        &mut self,
        entry: Entry,
        name: &'a str,
        mut rest: &'a [String],
        state: &mut CallState,
    ) {
        if matches!(rest, [only] if matches!(only.as_str(), "--version" | "--help"))
            && entry.always.is_none()
        {
            return;
        }
        if let Some(rule) = entry.always {
            self.raise(rule, name);
        }
        let mut call =
            Call { name, entry, options: Vec::new(), operands: Vec::new(), before_dashes: None };
        while let Some(word) = rest.split_off_first().filter(|word| self.spend(word.len())) {
            let options_ended = call.entry.raw
                || call.before_dashes.is_some()
                || call.entry.stops && !call.operands.is_empty();
            match word.as_str() {
                "--" if !options_ended => call.before_dashes = Some(call.operands.len()),
                option if !options_ended && call.is_option(option) => {
                    self.environment_option(option, rest.first());
                    call.take_options(option, &mut rest);
                }
                _ => call.operands.push(word.clone()),
            }
        }
        for GivenOption { written, role, value, .. } in &call.options {
            if let Role::Ruled(rule) = role {
                self.raise(rule, written);
            }
            if let (Role::Text | Role::Pattern, Some(value)) = (role, value) {
                self.note_text(value);
            }
            value.iter().for_each(|value| self.argument(*role, value, state));
            let output = value.filter(|_| *role == Role::Write);
            self.built.extend(output.map(|it| paths::lexical(&state.shell.folder.join(it))));
        }
        match call.entry.handler {
            Some(handler) => handler(self, &call, state),
            None => self.operands(&call, state),
        }
    }

    /// Asks about `--env=production` and `--settings shop.prod`, whichever program gets them.
    fn environment_option(&mut self, option: &str, next: Option<&String>) {
        let (name, value) = option.split_once('=').unwrap_or((option, next.map_or("", |it| it)));
        if self.is_acting && names::chooses_environment(name) && names::is_live(value) {
            self.raise(rule::LIVE, value);
        }
    }

    pub(crate) fn operands(&mut self, call: &Call<'_>, state: &mut CallState) {
        for (role, operand) in call.roles() {
            if let Role::Ruled(rule) = role {
                self.raise(rule, operand);
            }
            self.argument(role, operand, state);
        }
    }

    pub(crate) fn argument(&mut self, role: Role, word: &str, state: &mut CallState) {
        match role {
            Role::Text | Role::Pattern => {}
            Role::Flag | Role::Ruled(_) => self.mention(word, &state.shell),
            Role::Read | Role::Write if word.contains("://") => self.raise(rule::NETWORK, word),
            Role::Read => self.read(word, &state.shell),
            Role::Write => self.write(word, &state.shell),
            Role::Folder => {
                self.read(word, &state.shell);
                state.shell.folder.push(word);
            }
            Role::Task => self.task("", word, state),
            Role::Job => self.job(word, state),
            Role::Property => self.property(word, &state.shell),
            Role::Module => self.module(word),
            Role::Reporter => match word.split_once(':') {
                Some(("xml" | "html" | "json" | "lcov", path)) => self.write(path, &state.shell),
                _ if word.contains(['/', '.']) => self.module(word),
                _ => {}
            },
        }
    }
}
