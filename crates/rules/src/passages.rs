//! Drops the passages that an earlier rules file has already given.
//!
//! Teams copy rules from one editor's file to the next. A model should read each once.

use std::collections::HashMap;
use std::ops::Range;

use pitcrew_agent_core::text::one_line;
use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};

/// The level of a sentence that leads into a list. It ranks below every heading.
const LEAD_IN: u8 = 7;

/// The passages met so far, each with the source it was first met in.
#[derive(Debug, Default)]
pub(crate) struct SeenPassages(HashMap<String, String>);

/// A top-level block or list item, with the blank lines after it.
struct Passage {
    span: Range<usize>,
    role: Role,
}

#[derive(Clone, Copy, PartialEq)]
enum Role {
    /// A heading of this level, or a sentence that leads into what follows.
    Opener(u8),
    Statement,
    /// Code, which means something only with the passage above it.
    Example,
    Comment,
}

impl SeenPassages {
    /// What is new in `markdown`, or why nothing is.
    pub(crate) fn admit(&mut self, source: &str, markdown: &str) -> Result<String, String> {
        let mut passages = passages(markdown);
        passages.retain(|passage| passage.role != Role::Comment);
        let text = |passage: &Passage| &markdown[passage.span.clone()];
        // A passage is compared with the sense of its heading, since the same words mean the
        // opposite under "Never" and under "You may".
        let mut stance = String::new();
        let key = |passage: &Passage| {
            let words = key(text(passage));
            if matches!(passage.role, Role::Opener(_)) {
                stance = if takes_stance(&words) { words.clone() } else { String::new() };
            }
            format!("{stance}\n{words}")
        };
        let keys: Vec<String> = passages.iter().map(key).collect();

        let mut keep: Vec<bool> = keys.iter().map(|key| !self.0.contains_key(key)).collect();
        for (index, passage) in passages.iter().enumerate().skip(1) {
            keep[index] |= passage.role == Role::Example && keep[index - 1];
        }
        for (index, passage) in passages.iter().enumerate().rev() {
            if let Role::Opener(level) = passage.role {
                let is_under =
                    |next: &&Passage| !matches!(next.role, Role::Opener(l) if l <= level);
                let count = passages[index + 1..].iter().take_while(is_under).count();
                if count > 0 {
                    keep[index] = keep[index + 1..][..count].contains(&true);
                }
            }
        }

        let kept = passages.iter().zip(keep).filter(|(_, keep)| *keep);
        let new: String = kept.map(|(passage, _)| text(passage)).collect();
        if new.trim().is_empty() {
            let first = keys.iter().rev().find_map(|key| self.0.get(key));
            return Err(
                first.map_or("it is empty".into(), |it| format!("its text is already in {it}"))
            );
        }
        for key in keys {
            self.0.entry(key).or_insert_with(|| source.to_owned());
        }
        Ok(new.trim_end().to_owned())
    }
}

fn key(passage: &str) -> String {
    one_line(passage.trim_start_matches(['-', '*', '+', '#', ' ']))
}

fn takes_stance(opener: &str) -> bool {
    let stances = [
        "never",
        "not",
        "don",
        "avoid",
        "forbidden",
        "bad",
        "may",
        "allowed",
        "except",
        "exceptions",
    ];
    opener.to_lowercase().split(|c: char| !c.is_alphabetic()).any(|word| stances.contains(&word))
}

fn passages(markdown: &str) -> Vec<Passage> {
    let mut passages: Vec<Passage> = Vec::new();
    let mut depth = 0;
    for (event, span) in Parser::new_ext(markdown, Options::ENABLE_TABLES).into_offset_iter() {
        match event {
            Event::Start(Tag::List(_)) | Event::End(TagEnd::List(_)) => {}
            Event::Start(tag) => {
                if depth == 0 {
                    let start = markdown[..span.start].trim_end_matches([' ', '\t']).len();
                    if let Some(previous) = passages.last_mut() {
                        previous.span.end = start.max(previous.span.start);
                    }
                    let role = role(&tag, markdown[span].trim());
                    passages.push(Passage { span: start..markdown.len(), role });
                }
                depth += 1;
            }
            Event::End(_) => depth -= 1,
            _ => {}
        }
    }
    passages
}

fn role(tag: &Tag<'_>, text: &str) -> Role {
    match tag {
        Tag::Heading { level, .. } => Role::Opener(*level as u8),
        Tag::Paragraph if text.trim_end_matches('*').ends_with(':') => Role::Opener(LEAD_IN),
        Tag::CodeBlock(_) => Role::Example,
        Tag::HtmlBlock if text.starts_with("<!--") && text.ends_with("-->") => Role::Comment,
        _ => Role::Statement,
    }
}
