//! Lines that name a section, whether or not the markup calls them headings.

use pitcrew_agent_core::{Line, LineKind};

use crate::words::{Words, trim_ornament};

const FILE: &str = include_str!("../words/sections.txt");

/// What a section is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Role {
    Criteria,
    /// Stands in for criteria when the ticket has none by that name.
    Requirements,
    DefinitionOfDone,
    Steps,
    Expected,
    Questions,
    Design,
    /// Tasks, notes, links, and what is out of scope: never criteria.
    Aside,
    Prose,
}

static ROLES: [(Role, Words); 9] = [
    (Role::DefinitionOfDone, Words::whole(FILE, "definition-of-done")),
    (Role::Criteria, Words::whole(FILE, "criteria")),
    (Role::Steps, Words::whole(FILE, "steps")),
    (Role::Expected, Words::whole(FILE, "expected")),
    (Role::Questions, Words::whole(FILE, "questions")),
    (Role::Aside, Words::whole(FILE, "aside")),
    (Role::Requirements, Words::whole(FILE, "requirements")),
    (Role::Design, Words::whole(FILE, "design")),
    (Role::Prose, Words::whole(FILE, "prose")),
];

/// The rank of a label that is only bold or ends in a colon: below every real heading.
pub(crate) const INFORMAL: usize = 7;

pub(crate) struct Label<'a> {
    /// A label closes the sections of its own rank and of greater ones.
    pub(crate) rank: usize,
    /// `None` when the name says nothing that we know.
    pub(crate) role: Option<Role>,
    /// What follows the name on its line.
    pub(crate) rest: &'a str,
}

impl<'a> Label<'a> {
    pub(crate) fn of(line: &'a Line, next: Option<&Line>) -> Option<Self> {
        let (name, rest) = split(line);
        let is_marked = name.len() < line.text.len() || line.is_bold();
        let length = name.split(' ').filter(|word| word.contains(char::is_alphanumeric)).count();
        let known = |rank: usize| Some(Self { rank, role: Some(role(name)?), rest });
        let unknown = |rank: usize| Some(Self { rank, role: None, rest: "" });
        match line.kind {
            LineKind::Heading(level) => known(level.into()).or(unknown(level.into())),
            LineKind::Item { checked: None, .. } if is_marked && length <= 3 => {
                let has_children = next.is_some_and(|next| next.depth > line.depth);
                known(INFORMAL + 1 + line.depth).filter(|_| has_children || !rest.is_empty())
            }
            LineKind::Paragraph | LineKind::Wrapped => {
                let longest = if is_marked || name.ends_with('?') { 12 } else { 4 };
                let is_sentence = !is_marked && name.ends_with('.');
                let label = if length <= longest && !is_sentence { known(INFORMAL) } else { None };
                if line.depth > 0 {
                    // Markdown attaches an indented line to the item above, even if that line is a
                    // label.
                    return label
                        .filter(|label| rest.is_empty() && label.role != Some(Role::Expected));
                }
                label.or(unknown(INFORMAL).filter(|_| line.is_bold() && length <= longest))
            }
            _ => None,
        }
    }
}

/// The line's name and what follows it, divided at a colon or where its bold start ends.
fn split(line: &Line) -> (&str, &str) {
    let text = line.text.as_str();
    let (name, rest) = text
        .split_once([':', '：'])
        .filter(|(name, rest)| {
            (line.bold == 0 || name.len() <= line.bold + 1) && !rest.starts_with("//")
        })
        .or_else(|| text.split_at_checked(line.bold).filter(|_| line.bold > 0))
        .unwrap_or((text, ""));
    (name, rest.trim_start_matches([' ', '-', '–', '—', ':']))
}

fn role(name: &str) -> Option<Role> {
    // Code such as `size(2)` names no section.
    if name.starts_with('`') {
        return None;
    }
    let name = name.split(['(', '（']).find(|part| part.contains(char::is_alphabetic))?;
    let name = trim_ornament(name.trim_start_matches(|c: char| !c.is_alphabetic()));
    ROLES.iter().find(|(_, words)| words.is_match(name)).map(|&(role, _)| role)
}
