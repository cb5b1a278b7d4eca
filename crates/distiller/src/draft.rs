//! What the walk finds: edits to the source, and the declarations in it.

use std::ops::Range;

use tree_sitter::Node;

use crate::{
    Symbol, SymbolKind,
    grammar::{Names, Role},
    limits::MAX_LABEL_CHARS,
    syntax::{Lines, closing_brackets, lines_of},
    text::clip,
};

/// Whatever is not edited is kept, so syntax that a language's table overlooks is never lost.
#[derive(Default)]
pub(crate) struct Draft<'s> {
    source: &'s str,
    edits: Vec<(Range<usize>, Edit)>,
    /// In source order, so each comes after its parent.
    pub(crate) declarations: Vec<Declaration<'s>>,
    pub(crate) unparsed: Vec<Lines>,
}

pub(crate) enum Edit {
    /// A comment, and what is left of it.
    Comment(Option<String>),
    /// Dropped code, and where to find it.
    Elision(Lines),
    /// Text whose white space means something.
    Literal,
    /// Text that the grammar could not follow.
    Unparsed(Lines),
}

/// A stretch of the source, with the edit that applies to it.
pub(crate) type Piece<'a> = (&'a str, Option<&'a Edit>);

pub(crate) struct Declaration<'s> {
    pub(crate) role: Role,
    /// With the owner filled in from the enclosing declarations.
    pub(crate) names: Names<'s>,
    /// The index of the declaration around this one.
    pub(crate) parent: Option<usize>,
    pub(crate) lines: Lines,
    /// The attributes and wrappers in front, which a list of variables shares.
    pub(crate) lead: Range<usize>,
    pub(crate) bytes: Range<usize>,
    /// Where the members or the initialiser start.
    pub(crate) content_start: Option<usize>,
}

impl<'s> Draft<'s> {
    pub(crate) fn new(source: &'s str) -> Self {
        Self { source, ..Self::default() }
    }

    pub(crate) fn edit(&mut self, bytes: Range<usize>, edit: Edit) {
        self.edits.push((bytes, edit));
    }

    /// Drops `node` but for its brackets or its leading sign, and sends the reader to `lines`.
    pub(crate) fn elide(&mut self, node: Node<'_>, lines: Lines) {
        let first = node.child(0);
        let node = first.filter(|inner| inner.byte_range() == node.byte_range()).unwrap_or(node);
        match (closing_brackets(node), first, node.child(1)) {
            (Some((open, close)), ..) if open.start_byte() == node.start_byte() => {
                self.elide_between(open, close, lines);
                // A JavaScript block takes in the comment that follows it.
                if close.end_byte() < node.end_byte() {
                    self.edit(close.end_byte()..node.end_byte(), Edit::Comment(None));
                }
            }
            (_, Some(sign), Some(value)) if matches!(sign.kind(), "=" | "=>" | ":") => {
                self.edit(value.start_byte()..node.end_byte(), Edit::Elision(lines));
            }
            _ => {
                // A preprocessor line takes in its line end.
                let length = self.source.get(node.byte_range()).map_or(0, |it| it.trim_end().len());
                self.edit(node.start_byte()..node.start_byte() + length, Edit::Elision(lines));
            }
        }
    }

    pub(crate) fn elide_between(&mut self, open: Node<'_>, close: Node<'_>, lines: Lines) {
        if open.end_byte() < close.start_byte() {
            self.edit(open.end_byte()..close.start_byte(), Edit::Elision(lines));
        }
    }

    pub(crate) fn mark_unparsed(&mut self, first: Node<'_>, last: Node<'_>) {
        let lines = *lines_of(first).start()..=*lines_of(last).end();
        self.edit(first.start_byte()..last.end_byte(), Edit::Unparsed(lines));
    }

    /// Puts the edits in order, and makes one region of the unparsed ones that touch.
    pub(crate) fn finish(mut self) -> Self {
        self.edits.sort_by_key(|(bytes, _)| bytes.start);
        let last_line = self.source.lines().count();
        let mut regions: Vec<&mut Lines> = Vec::new();
        for (_, edit) in &mut self.edits {
            let Edit::Unparsed(lines) = edit else { continue };
            // A token missing at the end of the file can lie past the last line.
            *lines = last_line.min(*lines.start())..=last_line.min(*lines.end());
            if let Some(above) = regions.last_mut().filter(|it| *lines.start() <= it.end() + 1) {
                **above = *above.start()..=*above.end().max(lines.end());
                *edit = Edit::Literal;
            } else if let Edit::Unparsed(lines) = edit {
                regions.push(lines);
            }
        }
        self.unparsed = regions.into_iter().map(|lines| lines.clone()).collect();
        self
    }

    pub(crate) fn all_pieces(&self) -> Vec<Piece<'_>> {
        self.pieces(0..self.source.len())
    }

    /// `bytes` of the source, cut up by the edits. An edit hides those within it.
    pub(crate) fn pieces(&self, bytes: Range<usize>) -> Vec<Piece<'_>> {
        let text = |bytes| self.source.get(bytes).unwrap_or_default();
        let first = self.edits.partition_point(|(edited, _)| edited.start < bytes.start);
        let mut pieces = Vec::new();
        let mut done = bytes.start;
        let is_inside =
            |(edited, _): &&(Range<usize>, _)| edited.start < bytes.end || edited.end == bytes.end;
        for (edited, edit) in self.edits[first..].iter().take_while(is_inside) {
            if edited.start >= done || matches!(edit, Edit::Unparsed(_)) {
                pieces.push((text(done..edited.start), None));
                pieces.push((text(done.max(edited.start)..edited.end), Some(edit)));
                done = done.max(edited.end);
            }
        }
        pieces.push((text(done..bytes.end), None));
        pieces
    }

    pub(crate) fn symbols(&self) -> Vec<Symbol> {
        self.declarations.iter().flat_map(Declaration::symbols).collect()
    }
}

impl Declaration<'_> {
    pub(crate) fn kind(&self) -> Option<SymbolKind> {
        self.role.symbol_kind()
    }

    fn symbols(&self) -> impl Iterator<Item = Symbol> {
        let label = |name| clip(name, MAX_LABEL_CHARS).into_owned();
        self.names.declared.iter().filter(|name| !name.is_empty()).filter_map(move |name| {
            Some(Symbol {
                kind: self.kind()?,
                name: label(name),
                parent: self.names.owner.map(label),
                lines: self.lines.clone(),
            })
        })
    }
}
