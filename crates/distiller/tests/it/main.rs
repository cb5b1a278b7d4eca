//! Source text in, skeleton out.

#![allow(clippy::unwrap_used)]

#[cfg(feature = "all-languages")]
mod api;
#[cfg(feature = "c")]
mod c;
#[cfg(feature = "cpp")]
mod cpp;
#[cfg(feature = "csharp")]
mod csharp;
mod excerpt;
#[cfg(feature = "go")]
mod go;
#[cfg(feature = "java")]
mod java;
#[cfg(feature = "javascript")]
mod javascript;
#[cfg(feature = "kotlin")]
mod kotlin;
#[cfg(feature = "php")]
mod php;
#[cfg(feature = "python")]
mod python;
#[cfg(feature = "all-languages")]
mod released;
#[cfg(feature = "all-languages")]
mod robustness;
#[cfg(feature = "ruby")]
mod ruby;
#[cfg(feature = "rust")]
mod rust;
#[cfg(feature = "swift")]
mod swift;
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
