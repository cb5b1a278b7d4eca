//! When a rules file applies, by its front matter.
//!
//! That is read line by line and not as YAML, because most `.mdc` files are not YAML: their
//! `globs: *.ts` would be an alias.

use globset::{GlobBuilder, GlobMatcher};
use pitcrew_agent_core::{RepoPath, front_matter, text};

use crate::known::{Activation, RulesFile};

pub(crate) enum Condition {
    Always,
    Globs(Vec<String>),
    /// The model decides, from this description.
    Subject(String),
    Manual,
}

/// The condition of a file with this `text`, and its body.
pub(crate) fn read(text: &str, activation: Activation) -> (Condition, &str) {
    let Ok((Some(header), body)) = front_matter::split(text) else {
        return (Condition::Always, text);
    };
    let word = |key| value(header, key).map(|value| unquote(&value).to_lowercase());
    let trigger = word("trigger");
    let listed = ["globs", "paths", "applyTo"].into_iter().find_map(|key| value(header, key));
    let globs = listed.as_deref().map(split_globs).unwrap_or_default();
    let subject = value(header, "description").filter(|subject| !unquote(subject).is_empty());
    let always = word("alwaysApply");
    let opts_in = activation == Activation::OptIn || always.is_some() || trigger.is_some();

    let condition = match (always.as_deref(), trigger.as_deref(), subject) {
        (Some("true"), ..) | (_, Some("always_on"), _) => Condition::Always,
        (_, Some("manual"), _) => Condition::Manual,
        _ if globs.iter().any(|glob| matches!(glob.as_str(), "**" | "**/*")) => Condition::Always,
        _ if !globs.is_empty() => Condition::Globs(globs),
        (.., Some(subject)) if opts_in => {
            Condition::Subject(text::clip(&text::one_line(unquote(&subject)), 160).into_owned())
        }
        _ if opts_in || listed.is_some_and(|list| list.trim() == "[]") => Condition::Manual,
        _ => Condition::Always,
    };
    (condition, body)
}

impl Condition {
    /// Why `file` applies to work on `paths`, or why it does not.
    pub(crate) fn judge(&self, file: &RulesFile, paths: &[RepoPath]) -> Result<String, String> {
        let folder = file.folder.as_str();
        let mut inside = paths.iter().filter(|path| format!("{path}/").starts_with(folder));
        match self {
            Self::Always if folder.is_empty() => Ok("it is for the whole project".to_owned()),
            Self::Always => match inside.next() {
                Some(path) => Ok(format!("it covers {path}")),
                None => Err(format!("it is for files in {folder}")),
            },
            Self::Globs(globs) => {
                let matchers: Vec<_> = globs.iter().filter_map(|glob| matcher(glob)).collect();
                let hit = inside.find_map(|path| {
                    let local = path.as_str().strip_prefix(folder)?;
                    let matcher = matchers.iter().find(|matcher| matcher.is_match(local))?;
                    Some(format!("{path} matches {}", matcher.glob()))
                });
                let place = if folder.is_empty() { String::new() } else { format!(" in {folder}") };
                hit.ok_or_else(|| format!("it is for {}{place}", globs.join(", ")))
            }
            Self::Subject(subject) => Err(format!("it is for this subject: {subject}")),
            Self::Manual => Err("it applies only when named in rulesFiles".to_owned()),
        }
    }
}

/// As in the editors, `*.ts` matches at the top only.
pub(crate) fn matcher(glob: &str) -> Option<GlobMatcher> {
    let glob = glob.trim_start_matches("./").trim_start_matches('/');
    let glob = if glob.ends_with('/') { format!("{glob}**") } else { glob.to_owned() };
    Some(GlobBuilder::new(&glob).literal_separator(true).build().ok()?.compile_matcher())
}

/// What follows `key:`, with the indented lines and list items under it.
fn value(header: &str, key: &str) -> Option<String> {
    let mut lines = header.lines().filter(|line| !line.trim().is_empty());
    let first = lines.find_map(|line| {
        line.split_once(':').filter(|(name, _)| name.trim_end().eq_ignore_ascii_case(key))
    })?;
    let more = lines.take_while(|line| line.starts_with([' ', '\t', '-', ']']));
    let lines = [first.1].into_iter().chain(more).map(|line| {
        let line = line.split(" #").next().unwrap_or(line).trim();
        line.strip_prefix("- ").unwrap_or(line)
    });
    Some(
        lines.filter(|line| !matches!(*line, "" | ">" | "|" | ">-")).collect::<Vec<_>>().join("\n"),
    )
}

/// Commas separate patterns, except inside braces.
fn split_globs(list: &str) -> Vec<String> {
    let list = list.trim();
    let list = list.strip_prefix('[').and_then(|list| list.strip_suffix(']')).unwrap_or(list);
    let mut braces = 0_usize;
    let globs = list.split(|c| {
        braces = (braces + usize::from(c == '{')).saturating_sub(usize::from(c == '}'));
        c == '\n' || c == ',' && braces == 0
    });
    globs.map(unquote).filter(|glob| !matches!(*glob, "" | "null")).map(str::to_owned).collect()
}

fn unquote(value: &str) -> &str {
    value.trim().trim_matches(['"', '\''])
}
