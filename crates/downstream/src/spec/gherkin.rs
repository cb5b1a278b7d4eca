//! Reads a Gherkin feature file. Each scenario is a criterion, and an outline with its examples is
//! one too.

use pitcrew_agent_core::text::{clip, fence, one_line, one_of};
use pitcrew_agent_core::{Document, Ticket, TicketKey};

use super::items::{append, code};

const KEYWORDS: &str = include_str!("gherkin_keywords.txt");
/// The order of the kinds in a line of [`KEYWORDS`].
const PARTS: [Part; 5] =
    [Part::Feature, Part::Background, Part::Rule, Part::Scenario, Part::Examples];
const MAX_TITLE_CHARS: usize = 255;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Part {
    Feature,
    Background,
    Rule,
    Scenario,
    Examples,
}

struct Scenario {
    name: String,
    steps: String,
}

pub(super) fn read(key: TicketKey, text: &str) -> Result<Ticket, String> {
    let keywords = keywords(text)?;
    let mut title = None;
    let mut scenarios: Vec<Scenario> = Vec::new();
    let mut is_in_scenario = false;
    let mut lines = text.lines().map(str::trim).zip(1..);
    while let Some((line, number)) = lines.next() {
        let step = match opened_part(&keywords, line) {
            _ if line.is_empty() || line.starts_with(['#', '@']) => continue,
            Some((Part::Scenario, name)) => {
                scenarios.push(Scenario { name: one_line(name), steps: String::new() });
                is_in_scenario = true;
                continue;
            }
            Some((part @ (Part::Feature | Part::Background | Part::Rule), name)) => {
                title = title.or((part == Part::Feature).then_some(name));
                is_in_scenario = false;
                continue;
            }
            _ => match ["\"\"\"", "```"].into_iter().find(|mark| line.starts_with(mark)) {
                Some(mark) => code(&doc_string(&mut lines, mark).ok_or_else(|| {
                    format!(
                        "the text that starts on line {number} never ends. Close it with {mark}."
                    )
                })?),
                None => one_line(line),
            },
        };
        if let Some(scenario) = scenarios.last_mut().filter(|_| is_in_scenario) {
            append(&mut scenario.steps, "; ", &step);
        }
    }
    let title = title.ok_or(
        "it has no line such as `Feature: Checkout`. Add one, or name its language in a first line such as `# language: de`.",
    )?;
    let body = Document::from_markdown(&fence("gherkin", text));
    let mut ticket = Ticket::new(key, &clip(title, MAX_TITLE_CHARS), body);
    let criterion = |Scenario { mut name, steps }| {
        append(&mut name, ": ", &steps);
        name
    };
    // A scenario with no steps is a name that somebody has yet to fill in.
    scenarios.retain(|scenario| !scenario.steps.is_empty());
    ticket.spec_criteria = Some(scenarios.into_iter().map(criterion).collect());
    Ok(ticket)
}

/// The keywords of the language that `text` names in its opening comments, or else of English.
fn keywords(text: &str) -> Result<Vec<(Part, String)>, String> {
    let opening = text.lines().map(str::trim).take_while(|it| it.is_empty() || it.starts_with('#'));
    let language = opening
        .filter_map(|comment| comment.trim_start_matches('#').split_once(':'))
        .find(|(name, _)| name.trim().eq_ignore_ascii_case("language"))
        .map_or("en", |(_, language)| language.trim());
    let rows = || KEYWORDS.lines().filter_map(|row| row.split_once(" | "));
    let Some((_, kinds)) = rows().find(|(known, _)| known.eq_ignore_ascii_case(language)) else {
        return Err(format!(
            "pitcrew does not read Gherkin in the language {:?}. Write its keywords in {}.",
            clip(language, 20),
            one_of(rows().map(|(known, _)| known))
        ));
    };
    let kinds = PARTS.into_iter().zip(kinds.split(" | "));
    Ok(kinds
        .flat_map(|(part, words)| words.split(", ").map(move |it| (part, it.to_lowercase())))
        .collect())
}

/// The part that `line` opens, and its name.
fn opened_part<'a>(keywords: &[(Part, String)], line: &'a str) -> Option<(Part, &'a str)> {
    let (keyword, name) = line.split_once(':')?;
    let keyword = keyword.trim_end().to_lowercase();
    keywords.iter().find(|(_, known)| *known == keyword).map(|&(part, _)| (part, name.trim()))
}

/// Takes the lines up to the closing `mark`. They are a step's data, whatever they look like.
fn doc_string<'a>(lines: impl Iterator<Item = (&'a str, usize)>, mark: &str) -> Option<String> {
    let mut text = String::new();
    for (line, _) in lines {
        if line.starts_with(mark) {
            return Some(text);
        }
        text.extend([line, "\n"]);
    }
    None
}
