//! The first page of `--help`, which lists the commands in groups. clap can list them only as one.

use std::fmt::Write;

use clap::Command;

/// Every command that is not hidden, under its heading. The everyday ones come first.
const GROUPS: &[(&str, &[&str])] = &[
    ("Everyday commands", &["verify", "do", "check", "commit", "publish", "status", "report"]),
    ("Commands for getting started", &["demo", "setup", "doctor", "completions"]),
    (
        "Commands for a ticket in progress",
        &["repair", "allow", "sync", "review", "exec", "discard", "clean"],
    ),
    ("Commands for rules and safety", &["rules", "trust", "check-command", "release", "audit"]),
    (
        "Commands for editors and automation",
        &["serve", "hook", "run", "agents", "scope", "distill", "matrix"],
    ),
];

/// `root` with its commands in groups, and one line for each option.
pub(crate) fn grouped(root: Command) -> Command {
    let (heading, literal) = (root.get_styles().get_header(), root.get_styles().get_literal());
    let mut page = String::from("{about}\n\n{usage-heading} {usage}\n\n");
    for (title, names) in GROUPS {
        _ = writeln!(page, "{heading}{title}:{heading:#}");
        for name in *names {
            let about = root.find_subcommand(name).and_then(Command::get_about);
            _ = writeln!(
                page,
                "  {literal}{name:<15}{literal:#}{}",
                about.cloned().unwrap_or_default()
            );
        }
        page.push('\n');
    }
    _ = write!(page, "{heading}Options:{heading:#}\n{{options}}{{after-help}}");
    // Values with a help text of their own would give every option a paragraph.
    let tools = "Which tools to list: all, built-in or core";
    root.help_template(page).mut_arg("tools", |it| it.hide_possible_values(true).help(tools))
}

#[cfg(test)]
mod tests {
    use super::GROUPS;

    #[test]
    fn every_command_is_in_one_group() {
        let root = crate::arguments::grammar();
        let shown = root.get_subcommands().filter(|it| !it.is_hide_set());
        let mut commands = Vec::from_iter(shown.map(|it| it.get_name()));
        let mut listed = Vec::from_iter(GROUPS.iter().flat_map(|(_, names)| *names).copied());
        commands.sort_unstable();
        listed.sort_unstable();
        assert_eq!(listed, commands);
    }
}
