//! The programs that the policy knows, read from `tables/`. Its `README.md` gives the format.

use std::collections::HashMap;
use std::sync::LazyLock;

use crate::programs::{self, Handler};
use crate::rule::Rule;

const TABLES: &[&str] = &[
    include_str!("../tables/compiled.txt"),
    include_str!("../tables/deno.txt"),
    include_str!("../tables/dotnet.txt"),
    include_str!("../tables/files.txt"),
    include_str!("../tables/forges.txt"),
    include_str!("../tables/git.txt"),
    include_str!("../tables/javascript.txt"),
    include_str!("../tables/jvm.txt"),
    include_str!("../tables/native.txt"),
    include_str!("../tables/php.txt"),
    include_str!("../tables/python.txt"),
    include_str!("../tables/ruby.txt"),
    include_str!("../tables/rust.txt"),
    include_str!("../tables/system.txt"),
    include_str!("../tables/tasks.txt"),
];

/// What a word is to the program that gets it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Role {
    /// An option with no value, or with one only after `=`.
    Flag,
    Text,
    /// Text that is an operand only where no option has given it.
    Pattern,
    Read,
    Write,
    /// The folder that the program then works in.
    Folder,
    /// A script or a build target.
    Task,
    /// A name that the project chose, such as a tox environment. Only a risky one is asked about.
    Job,
    /// A build setting, as `NAME=value`. It may be joined to its option, as in `-DskipTests`.
    Property,
    /// A package or a file of the project's, to be loaded as code.
    Module,
    /// The name of an output format. A path in its place is code to load.
    Reporter,
    /// A word whose very presence is the verdict.
    Ruled(&'static Rule),
}

/// One program or subcommand.
#[derive(Clone, Default)]
pub(crate) struct Entry {
    /// Roles, each with the options that have it.
    pub(crate) options: Vec<(Role, &'static str)>,
    /// The last role also serves all further operands. With none, there may be no operand.
    pub(crate) operands: Vec<Role>,
    pub(crate) always: Option<&'static Rule>,
    pub(crate) handler: Option<Handler>,
    /// Whether its options end at the first operand.
    pub(crate) stops: bool,
    /// Whether all its words are operands.
    pub(crate) raw: bool,
    /// Whether `-abc` is one option and not three.
    pub(crate) single_dash: bool,
    /// Whether an option may start with a slash, and its value may follow a colon.
    pub(crate) msbuild: bool,
}

/// The entry for a program, or for a subcommand such as `git push`.
pub(crate) fn find(name: &str) -> Option<Entry> {
    static SECTIONS: LazyLock<HashMap<&str, &str>> = LazyLock::new(|| {
        let sections = TABLES.iter().flat_map(|table| table.split("\n[").skip(1));
        let sections = sections.filter_map(|section| section.split_once("]\n"));
        sections
            .flat_map(|(names, body)| names.split(',').map(move |name| (name.trim(), body)))
            .collect()
    });
    Some(Entry::parse(SECTIONS.get(name)?).expect("the tables are tested"))
}

impl Entry {
    fn parse(body: &'static str) -> Option<Self> {
        let mut entry = Self::default();
        for line in body.lines().filter(|line| !line.is_empty() && !line.starts_with('#')) {
            match line.split_once(' ').unwrap_or((line, "")) {
                ("allow:" | "ask:" | "deny:", _) => {}
                ("like", name) => entry = find(name)?,
                ("operands", roles) => {
                    entry.operands = roles.split(' ').map(role).collect::<Option<_>>()?
                }
                ("always", id) => entry.always = Some(Rule::named(id)?),
                ("then", name) => entry.handler = Some(programs::handler(name)?),
                ("raw", _) => entry.raw = true,
                ("stops", _) => entry.stops = true,
                ("single-dash", _) => entry.single_dash = true,
                ("msbuild", _) => entry.msbuild = true,
                // What is said later overrides what an entry is like.
                (name, options) => entry.options.insert(0, (role(name)?, options)),
            }
        }
        Some(entry)
    }
}

fn role(name: &str) -> Option<Role> {
    Some(match name {
        "flag" => Role::Flag,
        "text" => Role::Text,
        "pattern" => Role::Pattern,
        "read" => Role::Read,
        "write" => Role::Write,
        "folder" => Role::Folder,
        "task" => Role::Task,
        "job" => Role::Job,
        "property" => Role::Property,
        "module" => Role::Module,
        "reporter" => Role::Reporter,
        _ => Role::Ruled(Rule::named(name.strip_prefix('!')?)?),
    })
}
