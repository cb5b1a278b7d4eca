//! From names in a ticket to the files that declare them.

use std::collections::BTreeSet;

use pitcrew_agent_core::RepoPath;
use pitcrew_distiller::{Language, Symbol, SymbolKind};
use regex::{Regex, RegexBuilder};

use crate::mentions::Name;
use crate::paths::{MAX_NAMESAKES, is_test};
use crate::{Found, Scope};

pub(crate) fn find(scope: &Scope<'_>, names: &[Name<'_>], found: &mut Found) {
    let declared = declarations(scope, names);
    for name in names {
        let fits = declared.iter().filter(|(_, symbol)| symbol.name == name.name);
        let ranked: Vec<_> = fits
            .filter_map(|it @ (path, symbol)| Some((rank(name, path, symbol, found)?, it)))
            .collect();
        let best = ranked.iter().map(|(rank, _)| rank).max();
        let best: Vec<_> =
            ranked.iter().filter(|(rank, _)| Some(rank) == best).map(|it| it.1).collect();
        if best.iter().map(|(path, _)| path).collect::<BTreeSet<_>>().len() > MAX_NAMESAKES {
            continue;
        }
        for (path, symbol) in best {
            let hit = found.add(path, format!("declares `{}`", symbol.name));
            if symbol.kind == SymbolKind::Function && !hit.functions.contains(&symbol.lines) {
                hit.functions.push(symbol.lines.clone());
            }
        }
    }
}

/// How well a declaration fits a name; the greatest wins. `Vec::new` fits no `new` of ours.
fn rank(
    name: &Name<'_>,
    path: &RepoPath,
    symbol: &Symbol,
    found: &Found,
) -> Option<impl Ord + use<>> {
    let is_parent = |word: &&&str| symbol.parent.as_deref() == Some(word);
    let is_folder =
        |word: &&&str| path.as_str().split(['/', '.']).any(|it| it.eq_ignore_ascii_case(word));
    let met = name.qualifiers.iter().filter(|word| is_parent(word) || is_folder(word)).count();
    let owner = name.qualifiers.last().filter(|word| word.starts_with(char::is_uppercase));
    let is_foreign = owner.is_some_and(|owner| !is_parent(&owner) && !is_folder(&owner));
    let is_named = found.hits.iter().any(|hit| hit.path == *path);
    (!is_foreign && symbol.kind != SymbolKind::Module).then_some((met, is_named, !is_test(path)))
}

/// Every declaration of one of `names`. Only files where a line looks like one are parsed.
fn declarations<'f>(scope: &Scope<'f>, names: &[Name<'_>]) -> Vec<(&'f RepoPath, Symbol)> {
    let Some(likely) = likely_declaration(names) else { return Vec::new() };
    let wanted: BTreeSet<&str> = names.iter().map(|it| it.name).collect();
    let symbols = |path: &RepoPath| {
        let language = Language::from_path(path)?;
        let source = scope.read(path).ok().filter(|source| likely.is_match(source))?;
        Some(scope.distiller.distill(language, &source).ok()?.symbols)
    };
    let all = scope
        .files
        .iter()
        .flat_map(|path| symbols(path).into_iter().flatten().map(move |it| (path, it)));
    all.filter(|(_, symbol)| wanted.contains(symbol.name.as_str())).collect()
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
