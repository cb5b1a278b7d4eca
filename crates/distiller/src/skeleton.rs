//! What distilling returns.

use std::ops::RangeInclusive;

/// A source file without its bodies. All line numbers are the source's, counted from 1.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Skeleton {
    /// The declarations, with little white space. `{L12-40}` stands for a dropped block and
    /// `…L12-40` for any other dropped code, by the lines where it is found.
    pub text: String,
    /// What the file declares outside function bodies, in source order.
    pub symbols: Vec<Symbol>,
    /// The lines where the grammar failed, in order and without overlap. The code it could not
    /// follow is kept in [`text`](Self::text), but [`symbols`](Self::symbols) may miss some of it.
    pub unparsed: Vec<RangeInclusive<usize>>,
}

/// A named declaration. Each overload of a function is a symbol of its own.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Symbol {
    /// The unqualified name; `default` for a module's anonymous default export.
    pub name: String,
    /// The nearest enclosing name: an `impl`'s type, a class, trait, interface, namespace or
    /// module, or the variable that holds an object literal.
    pub parent: Option<String>,
    /// What sort of thing it is.
    pub kind: SymbolKind,
    /// The whole declaration with its `export`, attributes and decorators, but not the doc comment
    /// above them.
    pub lines: RangeInclusive<usize>,
}

/// The sorts of [`Symbol`], coarse enough to mean the same in every language.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum SymbolKind {
    /// A function or method, or a variable or field that holds one.
    Function,
    /// A class, struct, enum, union, interface, trait or alias.
    Type,
    /// A constant, static or module-level variable.
    Constant,
    /// A module or namespace.
    Module,
    /// A macro definition.
    Macro,
}
