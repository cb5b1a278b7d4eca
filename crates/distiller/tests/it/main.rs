//! Source text in, skeleton out.

#![allow(clippy::unwrap_used)]

mod excerpt;
#[cfg(feature = "javascript")]
mod javascript;
#[cfg(all(feature = "javascript", feature = "rust", feature = "typescript"))]
mod robustness;
#[cfg(feature = "rust")]
mod rust;
#[cfg(feature = "typescript")]
mod typescript;

use std::fmt::Write;

use pitcrew_distiller::{Distiller, Language, TreeSitter};

/// The skeleton of `source`, then its symbols and unparsed lines. The first line of `source` is
/// the one after its opening quote. The same file as saved on Windows must give the same result.
fn check(path: &str, source: &str) -> String {
    let source = source.strip_prefix('\n').unwrap_or(source);
    let distill = |text| TreeSitter::default().distill(Language::from_path(path).unwrap(), text);
    let windows = format!("\u{feff}{}", source.replace('\n', "\r\n"));
    let skeleton = distill(source).unwrap();
    assert_eq!(distill(&windows).unwrap(), skeleton);

    let mut shown = skeleton.text + "---\n";
    for symbol in skeleton.symbols {
        let parent = symbol.parent.map(|parent| parent + "::").unwrap_or_default();
        writeln!(shown, "{:?} {parent}{} {:?}", symbol.kind, symbol.name, symbol.lines).unwrap();
    }
    for lines in skeleton.unparsed {
        writeln!(shown, "unparsed {lines:?}").unwrap();
    }
    shown
}
