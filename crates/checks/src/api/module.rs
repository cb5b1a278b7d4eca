//! Reads what importers can see of a module. Differences that they could not notice are left out.

use std::collections::{BTreeMap, BTreeSet};

use pitcrew_agent_core::RepoPath;
use pitcrew_distiller::{ApiItem, Language, public_api};
use pitcrew_ecosystems::conventions;
use pitcrew_ecosystems::paths::is_test_code;

use super::exports::{self, Export};

pub(super) struct Module {
    /// Its first file.
    pub(super) path: RepoPath,
    /// Each item in the form in which it is compared, with its text as written.
    pub(super) items: BTreeMap<Item, String>,
    pub(super) exports: BTreeSet<Export>,
    /// A Python module's imports. Each keeps a name importable, though few are meant as API.
    pub(super) imports: BTreeSet<Export>,
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Item {
    /// What it lies in, and its own name.
    pub(super) path: Vec<String>,
    signature: String,
}

/// The name of the module at `path`. It is the same for `cart.ts` and `cart/index.ts`.
pub(super) fn name(path: &RepoPath) -> String {
    let (stem, extension) = path.file_name().rsplit_once('.').unwrap_or_default();
    let extension = extension.trim_end_matches('x');
    match conventions::has(|it| it.packages_by_folder, extension)
        || conventions::has(|it| it.index_files, stem)
    {
        true => format!("{}.{extension}", path.folder().trim_end_matches('/')),
        false => format!("{}{stem}.{extension}", path.folder()),
    }
}

impl Module {
    /// `None` for a file that is past the distiller's limits.
    pub(super) fn read(path: &RepoPath, text: &str) -> Option<Self> {
        let mut module = Self {
            path: path.clone(),
            items: BTreeMap::new(),
            exports: BTreeSet::new(),
            imports: BTreeSet::new(),
        };
        if let Some(language) = Language::from_path(path.as_ref()).filter(|_| !is_test_code(path)) {
            let items = public_api(language, text)
                .ok()?
                .items
                .into_iter()
                .filter(|item| !exports::is_list(&item.signature));
            module.items =
                items.map(|item| (Item::of(&item, path.extension()), item.to_string())).collect();
            let is_incidental = path.extension() == "py" && path.file_name() != "__init__.py";
            *(if is_incidental { &mut module.imports } else { &mut module.exports }) =
                exports::find(path.extension(), text);
        }
        Some(module)
    }

    pub(super) fn merge(&mut self, other: Self) {
        self.items.extend(other.items);
        self.exports.extend(other.exports);
        self.imports.extend(other.imports);
    }
}

impl Item {
    fn of(ApiItem { parents, name, signature, .. }: &ApiItem, extension: &str) -> Self {
        let mut signature =
            signature.replacen("export ", "", usize::from(!signature.contains("export default")));
        if let Some(header) = parents.last().filter(|_| extension == "rs") {
            signature = signature.replace(
                "Self",
                header.rsplit([' ', '>']).find(|it| !it.is_empty()).unwrap_or(header),
            );
        }
        if conventions::has(|it| it.parameters_by_position, extension) {
            signature = without_parameter_names(
                &signature.replace("(mut ", "(").replace(",mut ", ","),
                extension == "go",
            );
        }
        let own = if name.is_empty() { &signature } else { name };
        Self { path: parents.iter().chain([own]).cloned().collect(), signature }
    }

    pub(super) fn outermost(&self) -> &str {
        &self.path[0]
    }

    pub(super) fn is_impl(&self) -> bool {
        self.outermost().strip_prefix("impl").is_some_and(|rest| rest.starts_with([' ', '<']))
    }
}

fn without_parameter_names(signature: &str, is_go: bool) -> String {
    let mut plain = String::new();
    let mut open = Vec::new();
    let mut rest = signature;
    while let Some(sign) = rest.chars().next() {
        rest = &rest[sign.len_utf8()..];
        plain.push(sign);
        match sign {
            '(' | '[' | '{' => open.push(sign),
            ')' | ']' | '}' => drop(open.pop()),
            _ => {}
        }
        let after = rest.trim_start_matches(|c: char| c.is_alphanumeric() || c == '_');
        let is_typed = if is_go {
            after.starts_with([' ', '*', '['])
        } else {
            after.starts_with([':', '?']) && !after.starts_with("::")
        };
        if matches!(sign, '(' | ',') && open.last() == Some(&'(') && is_typed {
            rest = after;
        }
    }
    plain
}
