//! A program written against the released items. It is added to, and never changed.

use std::ops::RangeInclusive;

use pitcrew_distiller::Language::{
    C, CSharp, Cpp, Go, Java, JavaScript, Kotlin, Php, Python, Ruby, Rust, Swift, Tsx, TypeScript,
};
use pitcrew_distiller::SymbolKind::{Constant, Function, Macro, Module, Type};
use pitcrew_distiller::{
    ApiItem, Distiller, Error, Language, MAX_SOURCE_BYTES, PublicApi, Skeleton, Symbol, TreeSitter,
    excerpt, public_api,
};

#[test]
fn it_still_compiles_and_runs() {
    let _ = [
        C, CSharp, Cpp, Go, Java, JavaScript, Kotlin, Php, Python, Ruby, Rust, Swift, Tsx,
        TypeScript,
    ];
    let _ = [Constant, Function, Macro, Module, Type];
    let language = Language::from_path("lib.rs").unwrap();
    let source = "pub fn one() {}\n";
    let _: (&'static str, String) = (language.name(), excerpt("notes.txt", source));

    let distiller: Box<dyn Distiller + Send + Sync> = Box::new(TreeSitter::default());
    let Skeleton { text, symbols, unparsed, .. } = distiller.distill(language, source).unwrap();
    let Symbol { name, parent, lines, kind, .. } = symbols[0].clone();
    let _: ([String; 2], Option<String>, Vec<RangeInclusive<usize>>) =
        ([text, name], parent, unparsed);
    assert_eq!((kind, lines), (Function, 1..=1));

    let PublicApi { mut items, unparsed, .. } = public_api(language, source).unwrap();
    let ApiItem { parents, name, signature, .. } = items.pop_first().unwrap();
    let _: (Vec<String>, String, Vec<RangeInclusive<usize>>) = (parents, signature, unparsed);
    assert_eq!(name, "one");

    let error = distiller.distill(language, &" ".repeat(MAX_SOURCE_BYTES + 1)).unwrap_err();
    assert!(matches!(error, Error::TooLarge { bytes, limit, .. } if bytes > limit));
    assert!(!matches!(
        error,
        Error::TooDeep { line: _, limit: _, .. }
            | Error::TooComplex { limit: _, .. }
            | Error::Unavailable { language: _, reason: _, .. }
    ));
}
