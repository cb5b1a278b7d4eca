use std::ops::RangeInclusive;

use pitcrew_agent_core::text::CHARS_PER_TOKEN;
use pitcrew_agent_core::{RepoPath, budget};
use pitcrew_distiller::{Language, excerpt};
use serde::Serialize;

use crate::Scope;
use crate::scope::Hit;

const SMALL_FILE_CHARS: usize = 5000;
/// Less than this tells a reader no more than the path does.
const USEFUL_CHARS: usize = 800;
/// The heading and the fence around a piece, its path and reason aside.
const FRAME_CHARS: usize = 60;
const MAX_PIECES: usize = 30;

/// Files for a model to read.
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct Context {
    /// One for each file, the most relevant first.
    pub pieces: Vec<Piece>,
    /// How many more files were found.
    pub omitted: usize,
}

/// What is shown of one file.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Piece {
    /// The file.
    pub path: RepoPath,
    /// Why it is here and, if it could not be read, why not.
    pub why: String,
    /// How it is shown.
    pub form: Form,
    /// Whether the budget cut even that form short.
    pub cut: bool,
    /// What is shown.
    #[serde(skip)]
    pub text: String,
}

/// How a file is shown.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Form {
    /// All of it.
    Whole,
    /// The functions that were named, then every declaration without its body.
    Skeleton,
    /// Its headings or first lines.
    Excerpt,
    /// Its path alone.
    Path,
}

/// The ways to show one file.
struct Views {
    whole: String,
    functions: Vec<String>,
    outline: String,
    form: Form,
}

pub(crate) fn pack(scope: &Scope<'_>, hits: &[Hit], tokens: usize) -> Context {
    let mut room = tokens * CHARS_PER_TOKEN;
    let fits = |hit: &&Hit| {
        let frame = FRAME_CHARS + hit.path.as_str().len() + hit.why.len();
        room.checked_sub(frame).map(|left| room = left).is_some()
    };
    let shown: Vec<&Hit> = hits.iter().take(MAX_PIECES).take_while(fits).collect();
    let views: Vec<_> = shown.iter().map(|hit| Views::of(scope, hit)).collect();

    // The first files get a useful share each, rather than all files a useless one.
    let mut spare = room;
    let want = |views: &Result<Views, &str>| {
        let want = views.as_ref().map_or(0, Views::want);
        spare.checked_sub(want.min(2 * USEFUL_CHARS).min(room)).map_or(0, |left| {
            spare = left;
            want
        })
    };
    let shares = budget::share(&views.iter().map(want).collect::<Vec<_>>(), room);

    let piece = |((hit, views), share): ((&Hit, Result<Views, &str>), usize)| {
        let (path, mut why) = (hit.path.clone(), hit.why.clone());
        let (form, cut, text) = match views {
            Ok(views) => views.fit(share),
            Err(fault) => {
                why = format!("{why}; {fault}");
                (Form::Path, false, String::new())
            }
        };
        Piece { path, why, form, cut, text }
    };
    let omitted = hits.len() - shown.len();
    Context { pieces: shown.into_iter().zip(views).zip(shares).map(piece).collect(), omitted }
}

impl Views {
    fn of(scope: &Scope<'_>, hit: &Hit) -> Result<Self, &'static str> {
        let whole = scope.read(&hit.path)?;
        let skeleton = Language::from_path(&hit.path).map(|it| scope.distiller.distill(it, &whole));
        let (form, outline) = match skeleton {
            Some(Ok(skeleton)) => (Form::Skeleton, skeleton.text),
            _ => (Form::Excerpt, excerpt(&hit.path, &whole)),
        };
        let functions = hit.functions.iter().map(|lines| quote(&whole, lines)).collect();
        Ok(Self { whole, functions, outline, form })
    }

    fn want(&self) -> usize {
        match self.whole.len() {
            small @ ..=SMALL_FILE_CHARS => small,
            _ => self.outline.len() + self.functions.iter().map(String::len).sum::<usize>(),
        }
    }

    fn fit(self, share: usize) -> (Form, bool, String) {
        if self.whole.len() <= share {
            return (Form::Whole, false, self.whole);
        }
        let mut text = String::new();
        for function in &self.functions {
            let for_outline = self.outline.len().min(share / 4);
            if text.len() + function.len() + for_outline <= share {
                text += function;
            }
        }
        let mut outline = budget::first_lines(&self.outline, share - text.len());
        let cut = outline.len() < self.outline.len();
        if cut && self.form == Form::Skeleton {
            outline = whole_signatures(outline);
        }
        text += outline;
        match text.is_empty() || cut && share < USEFUL_CHARS {
            true => (Form::Path, true, String::new()),
            false => (self.form, cut, text),
        }
    }
}

fn quote(source: &str, lines: &RangeInclusive<usize>) -> String {
    let (first, last) = (*lines.start(), *lines.end());
    let body: Vec<&str> = source.lines().take(last).skip(first - 1).collect();
    format!("// L{first}-{last}, in full:\n{}\n\n", body.join("\n"))
}

/// The start of a skeleton, up to the last line that ends a declaration.
fn whole_signatures(start: &str) -> &str {
    let ends_declaration = |line: &str| line.contains(" // L") || line.trim_end() == "}";
    let unfinished = start.split_inclusive('\n').rev().take_while(|line| !ends_declaration(line));
    &start[..start.len() - unfinished.map(str::len).sum::<usize>()]
}
