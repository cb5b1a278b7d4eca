//! A closer look at one file: which of its functions is most like the query.

use foldhash::HashSet;

use crate::query::{Counts, Query};
use crate::{definitions, terms};

const USUAL_TERMS: f32 = 150.0;
const KEPT: usize = 3;
/// How much more a word counts in a function's own name.
const NAME_REPEATS: usize = 3;

#[derive(Default)]
pub(crate) struct Passages {
    /// The best first.
    pub(crate) best: Vec<Passage>,
    /// The value of the query's pairs of words that stand together here too.
    pub(crate) phrases: f32,
}

/// The lines from one declaration to the next.
#[derive(Clone, Debug)]
pub(crate) struct Passage {
    pub(crate) first_line: usize,
    pub(crate) score: f32,
    /// Whether the query has its name as code.
    pub(crate) is_named: bool,
}

impl Passages {
    pub(crate) fn of(source: &str, query: &Query<'_>, values: &[f32]) -> Self {
        let mut best = Vec::new();
        let mut pairs = HashSet::default();
        let mut last = None;
        let mut lines = (1..)
            .zip(source.lines().map(str::as_bytes))
            .map(|(number, line)| (number, line, definitions::declared(line)))
            .peekable();
        while let Some((first, line, name)) = lines.next() {
            let mut counts = Counts::default();
            let body = std::iter::from_fn(|| lines.next_if(|(.., name)| name.is_none()));
            for (_, line, _) in [(first, line, name)].into_iter().chain(body) {
                query.matches(line, |word| {
                    counts.add(word);
                    pairs.extend(
                        last.zip(word)
                            .map(<[usize; 2]>::from)
                            .filter(|pair| query.pairs.contains(pair)),
                    );
                    last = word;
                });
            }
            let Some(name) = name else { continue };
            (0..NAME_REPEATS).for_each(|_| query.matches(name, |word| counts.add(word)));
            let is_named = query.names.iter().any(|it| it.is_code && it.term == terms::whole(name));
            best.push(Passage {
                first_line: first,
                score: counts.score(values, USUAL_TERMS),
                is_named,
            });
        }
        best.retain(|passage| passage.score > 0.0);
        best.sort_by(|a, b| b.score.total_cmp(&a.score));
        let mut rank = 0..;
        best.retain(|passage| rank.next() < Some(KEPT) || passage.is_named);
        let mut pairs = Vec::from_iter(pairs);
        pairs.sort_unstable();
        Self { best, phrases: pairs.iter().map(|&[a, b]| values[a].min(values[b])).sum() }
    }
}
