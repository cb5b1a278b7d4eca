//! A file's public API, in a form that can be compared.

use std::{
    collections::{BTreeSet, HashMap, HashSet},
    fmt,
    ops::RangeInclusive,
};

use crate::{
    Error, Language, SymbolKind,
    access::{Access, Header},
    distiller::with_draft,
    draft::{Declaration, Draft},
    grammar::{Grammar, Role},
    limits::MAX_LABEL_CHARS,
    signature,
    text::clip,
    walk::Purpose,
};

/// What code in another package can use of one file. Two are equal if their items are.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct PublicApi {
    /// [`BTreeSet::difference`] gives what a change removed or added.
    pub items: BTreeSet<ApiItem>,
    /// The lines where the grammar failed. What they declare may be missing from the items.
    pub unparsed: Vec<RangeInclusive<usize>>,
}

/// A public declaration, field or re-export.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub struct ApiItem {
    /// What it lies in, from the outside in: names, or a header such as `impl Drop for Kiln`.
    pub parents: Vec<String>,
    /// Empty if it has none, as with a re-export.
    pub name: String,
    /// Its attributes and signature on one line, without body, value or members.
    pub signature: String,
}

/// The public API of `source`. Formatting, comments, bodies, the values of constants, private items
/// and the order of declarations make no difference to it.
///
/// ```
/// # #[cfg(feature = "rust")] {
/// use pitcrew_distiller::{Language, public_api};
///
/// let api = |source| public_api(Language::Rust, source);
/// let before = api("pub fn double(n: u32) -> u32 { n * 2 }")?;
/// assert_eq!(before, api("fn add() {}\npub fn double(\n    n: u32,\n) -> u32 { n + n }")?);
///
/// let after = api("pub fn double(n: u64) -> u64 { n * 2 }")?;
/// let lost: Vec<_> = before.items.difference(&after.items).map(|it| &it.signature).collect();
/// assert_eq!(lost, ["pub fn double(n:u32)->u32"]);
/// # }
/// # Ok::<(), pitcrew_distiller::Error>(())
/// ```
///
/// # Errors
///
/// When `source` is past a limit on size, nesting or parse work.
pub fn public_api(language: Language, source: &str) -> Result<PublicApi, Error> {
    let grammar = language.grammar();
    with_draft(grammar, source, Purpose::Api, |draft| PublicApi {
        items: DeclarationTree::new(grammar, &draft).items(),
        unparsed: draft.unparsed,
    })
}

/// The declarations of a draft, as a tree.
struct DeclarationTree<'a> {
    grammar: &'a Grammar,
    draft: &'a Draft<'a>,
    members: HashMap<Option<usize>, Vec<usize>>,
    /// Every token of the file's outermost clauses.
    listed: HashSet<&'a str>,
}

#[derive(Default)]
struct FoundItems<'a> {
    /// Each with the type or module that it belongs to.
    items: Vec<(Option<&'a str>, ApiItem)>,
    /// Whether any type of this name is public.
    types: HashMap<&'a str, bool>,
}

impl<'a> DeclarationTree<'a> {
    fn new(grammar: &'a Grammar, draft: &'a Draft<'a>) -> Self {
        let mut declaration_tree =
            Self { grammar, draft, members: HashMap::new(), listed: HashSet::new() };
        for (index, declaration) in draft.declarations.iter().enumerate() {
            declaration_tree.members.entry(declaration.parent).or_default().push(index);
            if declaration.role == Role::Clause && declaration.parent.is_none() {
                declaration_tree.listed.extend(declaration_tree.tokens(index));
            }
        }
        declaration_tree
    }

    fn items(&self) -> BTreeSet<ApiItem> {
        let mut found = FoundItems::default();
        self.search(None, None, &[], &mut found);
        // A method may be declared apart from its type, and is hidden with it.
        let is_reachable = |owner| found.types.get(owner) != Some(&false);
        let reachable = found.items.into_iter().filter(|(owner, _)| owner.is_none_or(is_reachable));
        reachable.map(|(_, item)| item).collect()
    }

    /// Recurses no deeper than the walk lets declarations nest.
    fn search(
        &self,
        within: Option<usize>,
        parent: Option<&Header<'_>>,
        parents: &[String],
        found: &mut FoundItems<'a>,
    ) {
        let mut section = None;
        for &index in self.members.get(&within).into_iter().flatten() {
            let Declaration { role, ref names, .. } = self.draft.declarations[index];
            let tokens = self.tokens(index);
            if role == Role::Section {
                section = tokens.first().copied();
                continue;
            }
            let header = |name| {
                let is_listed = self.listed.contains(name);
                Header { role, name, tokens: &tokens, parent, section, is_listed }
            };
            // Of several names in one declaration, one public name is enough.
            let access = |name| (self.grammar.access)(&header(name));
            let mut declared = names.declared.iter().copied();
            let name = declared.clone().find(|&name| access(name) == Access::Public);
            let name = name.or(declared.next()).unwrap_or_default();
            let access = access(name);
            let signature = signature::spell(&tokens);

            if role.symbol_kind() == Some(SymbolKind::Type) {
                *found.types.entry(name).or_default() |= access != Access::Private;
            }
            let label = |text| clip(text, MAX_LABEL_CHARS).into_owned();
            if access != Access::Private {
                let own = label(if name.is_empty() { &signature } else { name });
                self.search(Some(index), Some(&header(name)), &[parents, &[own]].concat(), found);
            }
            if access == Access::Public {
                let item = ApiItem { parents: parents.to_vec(), name: label(name), signature };
                found.items.push((names.owner, item));
            }
        }
    }

    fn tokens(&self, index: usize) -> Vec<&'a str> {
        let Declaration { role, ref lead, ref bytes, content_start, .. } =
            self.draft.declarations[index];
        let has_members = matches!(role, Role::Scope(_) | Role::Extension)
            || self.members.contains_key(&Some(index));
        let end = content_start.filter(|_| has_members).unwrap_or(bytes.end);
        let mut tokens = signature::tokens(&self.draft.pieces(lead.clone()));
        tokens.extend(signature::tokens(&self.draft.pieces(bytes.start..end)));
        if role == Role::Clause {
            signature::sort_lists(&mut tokens);
        }
        tokens
    }
}

impl PartialEq for PublicApi {
    fn eq(&self, other: &Self) -> bool {
        self.items == other.items
    }
}

impl Eq for PublicApi {}

/// One item a line.
impl fmt::Display for PublicApi {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.items.iter().try_for_each(|item| writeln!(f, "{item}"))
    }
}

impl fmt::Display for ApiItem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.parents.iter().try_for_each(|parent| write!(f, "{parent} > "))?;
        f.write_str(&self.signature)
    }
}
