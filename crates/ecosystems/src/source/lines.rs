//! Which lines of a file hold code, and which hold only a comment or the rest of a literal.

use std::ops::Range;

use pitcrew_agent_core::RepoPath;
use pitcrew_distiller::{Language, with_tree};
use tree_sitter::{Node, Tree};

/// How a line of a comment starts in most languages. This serves files that cannot be parsed.
const COMMENT_STARTS: &[&str] = &["//", "/*", "* ", "*/", "# ", "-- ", "<!--"];

/// What one line holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Content {
    /// Nothing but white space.
    Blank,
    /// Nothing but comments.
    Comment,
    /// It starts inside a string that began on an earlier line.
    Literal,
    /// Anything else.
    Code,
}

/// The lines of one file, numbered from 1.
#[derive(Debug, Default)]
pub struct Lines {
    /// The text, with no byte order mark and with LF for CRLF.
    pub(super) source: String,
    starts: Vec<usize>,
    contents: Vec<Content>,
}

/// The bytes of a file that are not code. Both lists are in order.
#[derive(Default)]
pub(super) struct NonCode {
    pub(super) comments: Vec<Range<usize>>,
    literals: Vec<Range<usize>>,
    /// A file with a syntax error may be a sketch that starts in the middle of a comment.
    has_error: bool,
}

impl Lines {
    /// Parses `text`. In a language without a grammar, only the start of each line is looked at.
    pub fn of(path: &RepoPath, text: &str) -> Self {
        let source = normalize(text);
        let parse = |language| with_tree(language, &source, NonCode::of).ok();
        let non_code = Language::from_path(path).and_then(parse);
        Self::new(source, non_code.as_ref())
    }

    pub(super) fn new(source: String, non_code: Option<&NonCode>) -> Self {
        let mut starts = Vec::new();
        let mut contents = Vec::new();
        let mut start = 0;
        for line in source.split_inclusive('\n') {
            starts.push(start);
            contents
                .push(non_code.map_or_else(|| guess_content(line), |it| it.content(start, line)));
            start += line.len();
        }
        Self { source, starts, contents }
    }

    /// What the line holds. A line past the end is blank.
    pub fn content(&self, line: usize) -> Content {
        self.contents.get(line.wrapping_sub(1)).copied().unwrap_or(Content::Blank)
    }

    /// Whether the line holds code.
    pub fn is_code(&self, line: usize) -> bool {
        self.content(line) == Content::Code
    }

    /// The text of the line, trimmed.
    pub fn text(&self, line: usize) -> &str {
        self.starts.get(line.wrapping_sub(1)).map_or("", |start| self.rest_of_line(*start))
    }

    /// Each line's content and trimmed text, in order.
    pub fn iter(&self) -> impl Iterator<Item = (Content, &str)> {
        self.contents.iter().copied().zip(self.source.lines().map(str::trim))
    }

    /// The trimmed text from a byte to the end of its line.
    pub(super) fn rest_of_line(&self, byte: usize) -> &str {
        let end = self.starts.get(self.line_at(byte)).copied().unwrap_or(self.source.len());
        self.source.get(byte..end).unwrap_or_default().trim()
    }

    /// Where the block that starts on `line` ends, to judge by indentation alone.
    pub(super) fn end_of_indented_block(&self, line: usize) -> usize {
        let indent = |line: usize| {
            let text = &self.source[self.starts[line - 1]..];
            text.bytes().take_while(|byte| matches!(byte, b' ' | b'\t')).count()
        };
        let mut last = line;
        for next in (line + 1..=self.starts.len()).filter(|next| self.is_code(*next)) {
            // A long signature or a table may end at the block's own indentation.
            let text = self.text(next);
            let goes_on = text.starts_with([')', ']', '{']) && text.ends_with(['{', ':', '(']);
            if indent(next) <= indent(line) && !goes_on {
                break;
            }
            last = next;
        }
        self.starts.get(last).copied().unwrap_or(self.source.len())
    }

    pub(super) fn line_at(&self, byte: usize) -> usize {
        self.starts.partition_point(|start| *start <= byte)
    }
}

impl NonCode {
    /// All grammars name their comments and strings alike, so this needs no query.
    pub(super) fn of(tree: &Tree) -> Self {
        let mut found = Self { has_error: tree.root_node().has_error(), ..Self::default() };
        let mut cursor = tree.walk();
        loop {
            let node = cursor.node();
            if node.is_named() && node.kind().ends_with("comment") {
                found.comments.push(node.byte_range());
            } else if is_literal(node) {
                found.literals.push(node.byte_range());
            } else if node.kind() == "string_start" && node.byte_range().len() >= 3 {
                // Outside a string, these are triple quotes that are never closed.
                found.literals.push(node.start_byte()..usize::MAX);
                return found;
            } else if spans_lines(node) && cursor.goto_first_child() {
                continue;
            }
            while !cursor.goto_next_sibling() {
                if !cursor.goto_parent() {
                    return found;
                }
            }
        }
    }

    /// Whether `byte` follows triple quotes that are never closed. The parser reads on as if
    /// they were not there.
    pub(super) fn is_in_unclosed_literal(&self, byte: usize) -> bool {
        self.literals.last().is_some_and(|last| last.end == usize::MAX && last.start < byte)
    }

    fn content(&self, start: usize, line: &str) -> Content {
        if self.has_error && guess_content(line) == Content::Comment {
            return Content::Comment;
        }
        if range_at(&self.literals, start).is_some_and(|literal| literal.start < start) {
            return Content::Literal;
        }
        let end = start + line.len();
        let mut rest = line.trim_start();
        if rest.is_empty() && range_at(&self.comments, start).is_none() {
            return Content::Blank;
        }
        while !rest.is_empty() {
            let Some(comment) = range_at(&self.comments, end - rest.len()) else {
                return Content::Code;
            };
            rest = line.get(comment.end - start..).unwrap_or_default().trim_start();
        }
        Content::Comment
    }
}

/// Whether `node` is one whole string.
pub(super) fn is_literal(node: Node<'_>) -> bool {
    let endings = ["string", "string_literal", "string_expression", "heredoc_body", "nowdoc_body"];
    let kind = node.kind();
    node.is_named() && kind != "concatenated_string" && endings.iter().any(|it| kind.ends_with(it))
}

/// Removes a byte order mark and turns CRLF into LF. Line numbers stay as they were.
pub(super) fn normalize(text: &str) -> String {
    text.trim_start_matches('\u{FEFF}').replace("\r\n", "\n")
}

/// The one of the ordered `ranges` that holds `byte`.
pub(super) fn range_at(ranges: &[Range<usize>], byte: usize) -> Option<&Range<usize>> {
    let index = ranges.partition_point(|range| range.end <= byte);
    ranges.get(index).filter(|range| range.start <= byte)
}

/// Nothing inside a node on a single line can change what that line holds.
fn spans_lines(node: Node<'_>) -> bool {
    node.is_error() || node.start_position().row < node.end_position().row
}

fn guess_content(line: &str) -> Content {
    let line = line.trim();
    if line.is_empty() {
        Content::Blank
    } else if line == "*" || COMMENT_STARTS.iter().any(|start| line.starts_with(start)) {
        Content::Comment
    } else {
        Content::Code
    }
}
