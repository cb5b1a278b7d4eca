//! TypeScript and TSX: two grammars, since `<T>value` is a cast in one and a tag in the other.

use std::borrow::Cow;

use tree_sitter_typescript::{LANGUAGE_TSX, LANGUAGE_TYPESCRIPT};

use super::ecmascript::dialect;
use crate::grammar::{AS_WRITTEN, Grammar};

pub(super) static TYPESCRIPT: Grammar = Grammar {
    spellings: &[AS_WRITTEN, separate_call_signatures],
    ..dialect("typescript", &["ts", "mts", "cts"], || LANGUAGE_TYPESCRIPT.into())
};

pub(super) static TSX: Grammar = Grammar {
    spellings: &[AS_WRITTEN, separate_call_signatures],
    ..dialect("tsx", &["tsx"], || LANGUAGE_TSX.into())
};

/// In code without semicolons, the grammar reads the `<T>` that opens a call signature as type
/// arguments to the line above, and may lose the rest of the file. This spends one byte of the
/// indentation on the semicolon it wants.
fn separate_call_signatures(source: &str) -> Cow<'_, str> {
    let mut respelled = String::with_capacity(source.len());
    let mut member_may_end = false;
    for line in source.split_inclusive('\n') {
        let code = line.trim();
        match line.strip_prefix([' ', '\t']) {
            Some(rest) if member_may_end && code.starts_with('<') => respelled.extend([";", rest]),
            _ => respelled.push_str(line),
        }
        if !code.is_empty() && !code.starts_with(['/', '*']) {
            member_may_end = !code.ends_with("=>")
                && !code.ends_with(['(', '[', '{', '<', '=', ',', ':', ';', '|', '&', '?']);
        }
    }
    respelled.into()
}
