//! The settings that a build tool takes on its command line, such as `-DskipTests` or `-p:Version=1`.

use crate::call::program_name;
use crate::judge::{Judge, Shell};
use crate::variables::lists;
use crate::{names, rule};

/// A setting with one of these in its name gives a program to run, a source of code or a credential.
const SENSITIVE: &[&str] = &[
    "argline",
    "jvm",
    "agent",
    "exec",
    "command",
    "launch",
    "wrapper",
    "_compiler",
    "_program",
    "linker",
    "toolpath",
    "toolexe",
    "buildevent",
    "targets",
    "emulator",
    "home",
    "repo.local",
    "repository",
    "settings",
    "ext.class",
    "sources",
    "url",
    "host",
    "proxy",
    "password",
    "token",
    "secret",
    "credential",
    "key",
    "addopts",
    "prepend",
    "append",
    "extension",
    "sendmail",
];
const SWITCH_VALUES: &str = "true false on off yes no 0 1";
const OFF_VALUES: &str = "false off no 0";
/// A setting may name one of these programs.
const BUILD_TOOLS: &str = "cc c++ gcc g++ clang clang++ cl clang-cl ccache sccache ninja";

impl Judge<'_> {
    pub(crate) fn property(&mut self, setting: &str, shell: &Shell) {
        let (name, value) = setting.split_once('=').unwrap_or((setting, "true"));
        let lower_case = name.to_lowercase();
        let is_inert = lists(SWITCH_VALUES, &value.to_lowercase())
            || !value.contains('/') && lists(BUILD_TOOLS, program_name(value));
        let turns_off = lower_case.contains("skip") != lists(OFF_VALUES, &value.to_lowercase());
        // MSBuild takes several settings in one option, so the later names are in the value.
        let hides_more = value.contains([';', ',']) && value.contains('=');
        if !is_inert && SENSITIVE.iter().any(|it| lower_case.contains(it))
            || (names::ships(name) || names::uses_containers(name)) && !turns_off
            || names::is_live(value) && !names::has_word(name, "test")
            || hides_more
            || value.contains("://")
            || value.contains(['$', '`', '|', '&'])
        {
            self.raise(rule::SETTING, name);
        }
        value.split([' ', ';']).for_each(|word| self.mention(word, shell));
    }
}
