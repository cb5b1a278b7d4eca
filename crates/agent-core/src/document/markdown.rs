//! Reads Markdown into a document.

use std::mem;

use pulldown_cmark::{CodeBlockKind, Event, LinkType, Options, Parser, Tag, TagEnd};

use super::builder::{Builder, Style};
use super::{Document, LineKind, html};

pub(super) fn read(text: &str) -> Document {
    let options =
        Options::ENABLE_TABLES | Options::ENABLE_TASKLISTS | Options::ENABLE_STRIKETHROUGH;
    let text = &dedent(text);
    let mut reader = Reader::default();
    for (event, range) in Parser::new_ext(text, options).into_offset_iter() {
        reader.event(event, &text[range.clone()], &text[range.end..]);
    }
    reader.out.finish()
}

#[derive(Default)]
struct Reader {
    out: Builder,
    style: Style,
    /// Whether each enclosing list is numbered.
    lists: Vec<bool>,
    /// The text of the code block, HTML block or image being read.
    held: Option<String>,
    /// Its language or address.
    target: String,
    /// What closes each link being read.
    link_ends: Vec<String>,
}

impl Reader {
    /// `source` is the event's own text, and `after` all that follows it.
    fn event(&mut self, event: Event<'_>, source: &str, after: &str) {
        match event {
            Event::Text(text) | Event::Html(text) | Event::Code(text) if self.held.is_some() => {
                self.held.get_or_insert_default().push_str(&text);
            }
            // `__init__` is a name, whatever Markdown makes of it.
            Event::Start(Tag::Strong) | Event::End(TagEnd::Strong) if is_dunder(source) => {
                self.out.text("__", self.style);
            }
            // The stars in `*.ts` and `x*y` are text too, and not emphasis.
            Event::Start(Tag::Emphasis) | Event::End(TagEnd::Emphasis)
                if source.starts_with("*.") || after.starts_with(char::is_alphanumeric) =>
            {
                self.out.text("*", self.style);
            }
            Event::Start(tag) => self.start(tag, source),
            Event::End(tag) => self.end(tag),
            Event::Text(text) => self.out.text(&text, self.style),
            Event::Code(code) => self.out.code(&code, self.style),
            Event::InlineHtml(tag) => html::read(&tag, &mut self.out, &mut self.style),
            Event::SoftBreak | Event::HardBreak => self.break_line(after.starts_with([' ', '\t'])),
            Event::TaskListMarker(checked) => self.out.check(checked),
            Event::Rule => self.out.rule(),
            _ => {}
        }
    }

    fn start(&mut self, tag: Tag<'_>, source: &str) {
        match tag {
            // The parser takes several lines above `---` for a heading. Their writer meant a
            // paragraph and a rule.
            Tag::Heading { .. } if source.lines().count() > 2 => {
                self.out.start(LineKind::Paragraph)
            }
            Tag::Heading { level, .. } => self.out.start(LineKind::Heading(level as u8)),
            Tag::Paragraph => self.out.start(LineKind::Paragraph),
            Tag::List(first) => self.lists.push(first.is_some()),
            Tag::Item => {
                let ordered = self.lists.last() == Some(&true);
                self.out.start(LineKind::Item { ordered, checked: None });
                self.out.depth += 1;
            }
            Tag::TableHead | Tag::TableRow => self.out.start_row(),
            Tag::CodeBlock(CodeBlockKind::Fenced(language)) => self.hold(&language),
            Tag::CodeBlock(CodeBlockKind::Indented) | Tag::HtmlBlock => self.hold(""),
            Tag::Image { dest_url, .. } => self.hold(&dest_url),
            Tag::Link { link_type: LinkType::Autolink | LinkType::Email, .. } => {
                self.link_ends.push(String::new());
            }
            Tag::Link { dest_url, .. } => {
                self.out.text("[", self.style);
                self.link_ends.push(format!("]({dest_url})"));
            }
            Tag::Strong => self.style.bold = true,
            Tag::Emphasis => self.style.italic = true,
            Tag::Strikethrough => self.style.struck = true,
            _ => {}
        }
    }

    fn end(&mut self, tag: TagEnd) {
        match tag {
            TagEnd::Heading(_) | TagEnd::Paragraph => self.end_block(),
            TagEnd::List(_) => drop(self.lists.pop()),
            TagEnd::Item => {
                self.end_block();
                self.out.depth = self.lists.len().saturating_sub(1);
            }
            TagEnd::TableCell => self.out.end_cell(),
            TagEnd::TableHead | TagEnd::TableRow => self.out.end_row(tag == TagEnd::TableHead),
            TagEnd::CodeBlock => {
                self.out.code_block(&self.target, &self.held.take().unwrap_or_default())
            }
            TagEnd::Image => self.out.image(&self.held.take().unwrap_or_default(), &self.target),
            TagEnd::HtmlBlock => {
                html::read(&self.held.take().unwrap_or_default(), &mut self.out, &mut self.style);
                self.end_block();
            }
            TagEnd::Link => self.out.text(&self.link_ends.pop().unwrap_or_default(), self.style),
            TagEnd::Strong => self.style.bold = false,
            TagEnd::Emphasis => self.style.italic = false,
            TagEnd::Strikethrough => self.style.struck = false,
            _ => {}
        }
    }

    fn hold(&mut self, target: &str) {
        self.held = Some(String::new());
        target.clone_into(&mut self.target);
    }

    /// An HTML tag that is never closed must not style, or strike out, the rest of the ticket.
    fn end_block(&mut self) {
        self.out.end();
        self.style = Style::default();
    }

    /// A line at the margin only continues the item above by Markdown's lazy rule, so it is
    /// recorded at the margin.
    fn break_line(&mut self, indented: bool) {
        let depth = if indented { self.out.depth } else { 0 };
        let depth = mem::replace(&mut self.out.depth, depth);
        self.out.start(LineKind::Wrapped);
        self.out.depth = depth;
    }
}

/// A ticket that a script indented as a whole is not one block of code.
fn dedent(text: &str) -> String {
    let written = text.lines().filter(|line| !line.trim().is_empty());
    let margin = written.map(|line| line.len() - line.trim_start_matches(' ').len()).min();
    text.lines().flat_map(|line| [line.get(margin.unwrap_or(0)..).unwrap_or(""), "\n"]).collect()
}

fn is_dunder(source: &str) -> bool {
    source.starts_with("__") && source.bytes().all(|b| b == b'_' || b.is_ascii_lowercase())
}
