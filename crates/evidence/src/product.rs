//! Finds what a change does to the product's code, as opposed to its tests.

use std::collections::{BTreeSet, HashSet};
use std::sync::LazyLock;

use pitcrew_agent_core::{FileChange, RepoPath, TreeId, text};
use pitcrew_checks::{Overlay, is_manifest, overlay};
use pitcrew_ecosystems::code::{ANONYMOUS, Function, Mutant, Program, Stub};
use pitcrew_ecosystems::conventions::is_import;
use pitcrew_ecosystems::paths::{is_source, is_test_code};
use pitcrew_ecosystems::regex;
use regex::Regex;

use crate::request::ProofContext;
use crate::trials::Error;
use crate::wording::words;

const DOCS: &[&str] = &["md", "mdx", "rst", "adoc"];
/// Files of prose that often have no extension.
const DOC_NAMES: &[&str] = &["authors", "change", "history", "license", "news", "readme"];
/// How many files are read in search of a function that a criterion names.
const MAX_SEARCHED_FILES: usize = 20;

/// The changed part of the product.
#[derive(Default)]
pub(crate) struct ProductChange {
    pub(crate) files: Vec<SourceFile>,
    /// The functions that changed, and after them any that a criterion names. A function's position
    /// here is its number in a trace.
    pub(crate) functions: Vec<ProductFunction>,
    /// Whether something changed that no stub replaces: a constant, a template, a deleted function.
    pub(crate) has_other_change: bool,
    /// Whether any file of source code means something else than it did.
    pub(crate) has_code_change: bool,
    pub(crate) has_docs_change: bool,
    /// The words that the change adds outside any function, or has in lines there.
    pub(crate) other_words: HashSet<String>,
    /// The names of functions, constants, types and parameters that the base does not have.
    new_names: HashSet<String>,
    new_parameters: HashSet<String>,
}

/// A file of the head in which stubs can be made.
pub(crate) struct SourceFile {
    pub(crate) path: RepoPath,
    pub(crate) program: Program,
    /// The lines that the change adds, by their numbers.
    pub(crate) added: Vec<(usize, String)>,
}

pub(crate) struct ProductFunction {
    /// Its position among the product's files.
    pub(crate) file: usize,
    pub(crate) code: Function,
    pub(crate) is_changed: bool,
    /// Whether the base has a version of it that does something, and is called in the same way.
    pub(crate) has_old_version: bool,
}

impl ProductChange {
    /// `test_files` are the files that are known to hold tests.
    pub(crate) fn of(change: &[FileChange], test_files: &[&RepoPath]) -> Self {
        let overlay = overlay(change, test_files);
        let is_test_file = |path: &RepoPath| overlay.contains(&(path, Overlay::Changed));
        let files: Vec<_> = change.iter().filter(|file| !is_test_file(&file.path)).collect();
        let old_words: HashSet<String> =
            files.iter().flat_map(|file| old_code_words(file)).collect();

        let mut product = Self::default();
        for file in files {
            match Program::of(&file.path, file.new_text()) {
                Some(program) => product.add_source(file, program, &old_words),
                None if is_docs(&file.path) => product.has_docs_change = true,
                None => {
                    product.has_other_change = true;
                    product.has_code_change |= is_source(&file.path) && !is_manifest(&file.path);
                }
            }
        }
        product
    }

    fn add_source(&mut self, file: &FileChange, program: Program, old_words: &HashSet<String>) {
        let old = Program::of(&file.path, file.old_text());
        let old_functions = old.as_ref().map_or(&[][..], |old| &old.functions);
        let namesakes =
            |name: &str| old_functions.iter().filter(|it| it.name == name).collect::<Vec<_>>();
        let is_new = |word: &&String| !old_words.contains(word.as_str());
        let first_changed = self.functions.len();
        for function in &program.functions {
            let old_versions = namesakes(&function.name);
            // Two classes may have the same method, and the change may make one like the other.
            let is_twin =
                |other: &&Function| other.name == function.name && other.tokens == function.tokens;
            let old_twins = old_functions.iter().filter(is_twin).count();
            let is_edited = file.added().any(|(line, _)| function.lines.contains(&line));
            if old_twins >= program.functions.iter().filter(is_twin).count()
                || old_twins > 0 && !is_edited
            {
                continue;
            }
            self.new_names.extend(Some(&function.name).filter(is_new).cloned());
            self.new_parameters.extend(function.head().iter().filter(is_new).cloned());
            self.functions.push(ProductFunction {
                file: self.files.len(),
                code: function.clone(),
                is_changed: true,
                has_old_version: old_versions
                    .iter()
                    .any(|old| !old.is_placeholder() && old.has_parameters_of(function)),
            });
        }

        // What merely declares a new function, such as `export const total =`, is part of it.
        let is_in_function =
            |line: usize| program.functions.iter().any(|it| it.lines.contains(&line));
        let other_tokens: HashSet<&str> =
            program.other_tokens.iter().flat_map(|it| words(it)).collect();
        let lines = file.added().filter(|(line, _)| !is_in_function(*line));
        let other_words: Vec<String> = lines
            .flat_map(|(_, text)| words(text).filter(|word| other_tokens.contains(word)))
            .map(str::to_owned)
            .collect();
        let has_other_tokens =
            old.as_ref().is_none_or(|old| old.other_tokens != program.other_tokens);
        let was_in_function = |line: usize| old_functions.iter().any(|it| it.lines.contains(&line));
        let has_lost_line =
            file.removed().any(|(line, text)| !was_in_function(line) && !text.trim().is_empty());
        let is_gone = |old: &Function| !program.functions.iter().any(|it| it.name == old.name);
        let has_other_change = has_other_tokens && (has_lost_line || !other_words.is_empty())
            || old_functions.iter().any(is_gone);
        let has_only_imports_change = self.functions.len() == first_changed
            && file.added().chain(file.removed()).any(|(_, line)| is_import(line));

        // Functions may also have changed places, as when a method moves to another class.
        let is_reordered = self.functions.len() == first_changed
            && !old_functions
                .iter()
                .map(|it| &it.tokens)
                .eq(program.functions.iter().map(|it| &it.tokens));

        self.has_other_change |= has_other_change || has_only_imports_change || is_reordered;
        self.has_code_change |= has_other_change || self.functions.len() > first_changed;
        if has_other_change {
            self.new_names.extend(
                other_words.iter().filter(is_new).filter(|it| is_declared_name(it)).cloned(),
            );
            self.other_words.extend(other_words);
        }
        let added = file.added().map(|(line, text)| (line, text.to_owned())).collect();
        self.files.push(SourceFile { path: file.path.clone(), program, added });
    }

    /// The numbers of the functions called `name`.
    pub(crate) fn named(&self, name: &str) -> Vec<usize> {
        (0..self.functions.len()).filter(|at| self.functions[*at].code.name == name).collect()
    }

    /// Adds the head's functions called `name`, unless one of that name has changed.
    pub(crate) fn add_named(&mut self, context: ProofContext<'_>, name: &str) -> Result<(), Error> {
        if !self.named(name).is_empty() {
            return Ok(());
        }
        let ProofContext { request, trees, .. } = context;
        let found = trees.search(request.head, name)?;
        let sources = found.iter().filter(|path| is_source(path) && !is_test_code(path));
        for path in sources.take(MAX_SEARCHED_FILES) {
            let known = self.files.iter().position(|file| file.path == *path);
            let text = trees.read(request.head, path).unwrap_or_default();
            let Some(program) = Program::of(path, &text) else { continue };
            let file = known.unwrap_or(self.files.len());
            let namesakes = program.functions.iter().filter(|it| it.name == name).cloned();
            self.functions.extend(namesakes.map(|code| ProductFunction {
                file,
                code,
                is_changed: false,
                has_old_version: true,
            }));
            if known.is_none() {
                self.files.push(SourceFile { path: path.clone(), program, added: Vec::new() });
            }
        }
        Ok(())
    }

    /// The numbers of the functions that changed.
    pub(crate) fn changed(&self) -> Vec<usize> {
        (0..self.functions.len()).filter(|at| self.functions[*at].is_changed).collect()
    }

    /// Whether the code of a test uses a name that only the change has.
    pub(crate) fn is_new_name_in(&self, test: &str) -> bool {
        let passes = |parameter: &String| test.contains(&format!("{parameter}="));
        words(test).any(|word| self.new_names.contains(word))
            || self.new_parameters.iter().any(passes)
    }

    /// The head with `stub` in the functions with these `numbers`, if any of them can have it.
    pub(crate) fn stubbed(
        &self,
        context: ProofContext<'_>,
        numbers: &[usize],
        stub: Stub<'_>,
    ) -> Result<Option<TreeId>, Error> {
        let edit = |(at, file): (usize, &'_ SourceFile)| {
            let functions = self.functions_in(at, numbers.iter().copied());
            Some((&self.files[at].path, Overlay::Spliced(file.program.stubbed(&functions, stub)?)))
        };
        let edits: Vec<_> = self.files.iter().enumerate().filter_map(edit).collect();
        let head = context.request.head;
        (!edits.is_empty()).then(|| context.trees.overlaid(head, head, edits)).transpose()
    }

    /// Those of the functions with these `numbers` that are in the file at the position `file`.
    pub(crate) fn functions_in(
        &self,
        file: usize,
        numbers: impl Iterator<Item = usize>,
    ) -> Vec<(usize, &Function)> {
        let own = numbers.filter(|number| self.functions[*number].file == file);
        own.map(|number| (number, &self.functions[number].code)).collect()
    }

    /// The statements with which stubs return from the function with this `number`.
    pub(crate) fn returns_of(&self, number: usize) -> Vec<String> {
        let ProductFunction { file, code, .. } = &self.functions[number];
        let statement =
            |which| self.files[*file].program.statement(code, number, Stub::Value(which));
        let mut statements: Vec<_> = (0..Stub::VALUES).filter_map(statement).collect();
        statements.dedup();
        statements
    }

    /// Says what `stub` does in the functions with these `numbers`, as the end of a sentence.
    pub(crate) fn describe_stub(&self, numbers: &[usize], stub: Stub<'_>) -> String {
        let body = |number: &usize| {
            let ProductFunction { file, code, .. } = &self.functions[*number];
            let statement = self.files[*file].program.statement(code, *number, stub)?;
            Some((self.listed(&[*number]), statement))
        };
        match &Vec::from_iter(numbers.iter().filter_map(body))[..] {
            [] => String::new(),
            [(name, statement)] => format!("the body of {name} was only `{statement}`"),
            all => {
                let each = all.iter().map(|(name, statement)| format!("{name} (`{statement}`)"));
                format!("these functions were all stubbed at once: {}", text::listed(each, 8))
            }
        }
    }

    /// The functions with these `numbers`, as a message names them.
    pub(crate) fn listed(&self, numbers: &[usize]) -> String {
        let name = |number: &usize| match &self.functions[*number] {
            it if it.code.name == ANONYMOUS => {
                format!("a function in {}", self.files[it.file].path)
            }
            it => format!("`{}`", it.code.name),
        };
        let names = Vec::from_iter(numbers.iter().map(name).collect::<BTreeSet<_>>());
        match names.split_at_checked(3) {
            Some((first, rest @ [_, ..])) => {
                format!("{} and {} more", first.join(", "), rest.len())
            }
            _ => names.join(", "),
        }
    }
}

impl SourceFile {
    /// The first mutant of each added line, with that line. Logging, time and flags get none, since
    /// tests rightly ignore them.
    pub(crate) fn mutants(&self) -> impl Iterator<Item = (&Mutant, &str)> {
        static IGNORED_BY_TESTS: LazyLock<Regex> = LazyLock::new(|| {
            regex(
                r"(?i)(^|[^a-z])(log(ger|ging)?[._:(]|console\.|tracing::|e?print(ln|f)?!?\(|(debug|trace|info|warn)!|metrics?[._])|sleep|timeout|deadline|backoff|\bnow\(|flags?[._(]|with_capacity",
            )
        });
        let lines = self.added.iter().filter(|(_, code)| !IGNORED_BY_TESTS.is_match(code));
        lines.filter_map(|(line, code)| {
            Some((self.program.mutants.iter().find(|it| it.line == *line)?, code.as_str()))
        })
    }
}

/// The words of `file` before the change. Those of comments are left out, where that can be done.
fn old_code_words(file: &FileChange) -> Vec<String> {
    let Some(old) = Program::of(&file.path, file.old_text()) else {
        return words(file.old_text()).map(str::to_owned).collect();
    };
    let in_functions =
        old.functions.into_iter().flat_map(|it| it.tokens.into_iter().chain([it.name]));
    in_functions.chain(old.other_tokens).collect()
}

fn is_docs(path: &RepoPath) -> bool {
    let name = path.file_name().to_lowercase();
    !is_source(path)
        && (DOCS.contains(&path.extension()) || DOC_NAMES.iter().any(|it| name.starts_with(it)))
}

/// Outside a function, a new word may be a part of a string. Constants and types have a capital.
fn is_declared_name(word: &str) -> bool {
    word.len() > 2 && word.starts_with(|c: char| c.is_ascii_uppercase())
}
