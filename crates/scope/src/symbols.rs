//! From names in a ticket to the files that declare them.

use std::collections::{BTreeSet, HashSet};

use pitcrew_agent_core::RepoPath;
use pitcrew_distiller::{Language, Symbol, SymbolKind};
use regex::{Regex, RegexBuilder};

use crate::mentions::{self, Name};
use crate::paths::{MAX_NAMESAKES, is_test};
use crate::{Found, Scope};

/// Of one file. More would not fit in a plan.
const MAX_FUNCTIONS: usize = 8;

struct Declaration<'f> {
    path: &'f RepoPath,
    symbol: Symbol,
    is_public: bool,
}

/// How well a declaration fits a name. The first field that differs decides.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Fit {
    qualifiers_met: usize,
    is_in_found_file: bool,
    is_outside_tests: bool,
    is_public: bool,
    is_free_standing: bool,
    /// How many of its folders and its file's stem are words of the ticket.
    places_named: usize,
}

pub(crate) fn find(scope: &Scope<'_>, text: &str, found: &mut Found) {
    let names = mentions::symbols(text);
    let words: HashSet<String> =
        text.split(|c: char| !c.is_alphanumeric() && c != '_').map(str::to_lowercase).collect();
    let declared = declarations(scope, &names);
    for name in &names {
        let candidates = declared.iter().filter(|it| it.symbol.name == name.name);
        let fits: Vec<_> =
            candidates.filter_map(|it| Some((fit(name, it, &words, found)?, it))).collect();
        let best_fit = fits.iter().map(|(fit, _)| fit).max();
        let best: Vec<_> =
            fits.iter().filter(|(fit, _)| Some(fit) == best_fit).map(|it| it.1).collect();
        if best.iter().map(|it| it.path).collect::<BTreeSet<_>>().len() > MAX_NAMESAKES {
            continue;
        }
        for Declaration { path, symbol, .. } in best {
            let functions = &mut found.add(path, format!("declares `{}`", symbol.name)).functions;
            let is_wanted = symbol.kind == SymbolKind::Function && functions.len() < MAX_FUNCTIONS;
            if is_wanted && !functions.contains(&symbol.lines) {
                functions.push(symbol.lines.clone());
            }
        }
    }
}

/// `Vec::new` fits no `new` of ours, and a bare `limit` is more likely an argument than some method.
fn fit(
    name: &Name<'_>,
    declaration: &Declaration<'_>,
    words: &HashSet<String>,
    found: &Found,
) -> Option<Fit> {
    let Declaration { path, symbol, is_public } = declaration;
    let places = || path.as_str().split(['/', '.']).rev().skip(1);
    let is_met = |word: &&&str| {
        symbol.parent.as_deref() == Some(word) || places().any(|it| it.eq_ignore_ascii_case(word))
    };
    let fit = Fit {
        qualifiers_met: name.qualifiers.iter().filter(is_met).count(),
        is_in_found_file: found.hits.iter().any(|hit| hit.path == **path),
        is_outside_tests: !is_test(path),
        is_public: *is_public,
        is_free_standing: symbol.parent.is_none(),
        places_named: places().filter(|place| words.contains(&place.to_lowercase())).count(),
    };
    let owner = name.qualifiers.last().filter(|word| word.starts_with(char::is_uppercase));
    let is_foreign = owner.is_some_and(|owner| !is_met(&owner));
    let is_bare_word = name.qualifiers.is_empty() && name.name.chars().all(char::is_lowercase);
    let is_stray =
        is_bare_word && !fit.is_free_standing && !fit.is_in_found_file && fit.places_named == 0;
    (!is_foreign && !is_stray && symbol.kind != SymbolKind::Module).then_some(fit)
}

/// Every declaration of one of `names`. Only files where a line looks like one are parsed.
fn declarations<'f>(scope: &Scope<'f>, names: &[Name<'_>]) -> Vec<Declaration<'f>> {
    let Some(likely) = likely_declaration(names) else { return Vec::new() };
    let wanted: BTreeSet<&str> = names.iter().map(|it| it.name).collect();
    let in_file = |path: &'f RepoPath| {
        let language = Language::from_path(path)?;
        let source = scope.read(path).ok().filter(|source| likely.is_match(source))?;
        let symbols = scope.distiller.distill(language, &source).ok()?.symbols.into_iter();
        let lines: Vec<&str> = source.lines().map(str::trim_start).collect();
        let declaration = |symbol: Symbol| {
            let mut own = lines.iter().take(*symbol.lines.end()).skip(symbol.lines.start() - 1);
            let head = own.find(|line| line.contains(&symbol.name));
            let is_public =
                head.is_some_and(|head| head.starts_with("pub ") || head.starts_with("export "));
            Declaration { path, symbol, is_public }
        };
        Some(
            symbols
                .filter(|it| wanted.contains(it.name.as_str()))
                .map(declaration)
                .collect::<Vec<_>>(),
        )
    };
    scope.files.iter().filter_map(in_file).flatten().collect()
}

fn likely_declaration(names: &[Name<'_>]) -> Option<Regex> {
    const KEYWORD: &str = "fn|struct|enum|union|trait|type|const|static|macro_rules!|class|interface|function|let|var";
    let names: Vec<String> = names.iter().map(|it| regex::escape(it.name)).collect();
    let names = Some(names.join("|")).filter(|names| !names.is_empty())?;
    let pattern = format!(
        r"\b(?:{KEYWORD})[ *]+(?:mut )?(?:{names})\b|^[ \t]+(?:[a-z]+ )*[*#]?(?:{names})\??(?:[(<]| =|: )"
    );
    RegexBuilder::new(&pattern).multi_line(true).unicode(false).build().ok()
}
