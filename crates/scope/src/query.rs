//! A ticket's words, weighed, and the scoring of texts by them.

use foldhash::{HashMap, HashSet};

use crate::terms::{self, Term};

/// A pasted log can hold thousands, and the first ones matter most.
const MAX_TERMS: usize = 400;
const TITLE_WEIGHT: f32 = 1.0;
/// BM25's usual constants.
const SATURATION: f32 = 1.2;
const LENGTH_PENALTY: f32 = 0.75;
const STOP_WORDS: &str = "a about after all also an and any are as at be because been before being but by can could did do does doing \
    don each for from get had has have here how however i if in instead into is it its just like may me more my no not now of on one only or \
    other our out same see seems should since so some still such than that the their them then there these they this those to too up use used \
    using very was we were what when where whether which while who why will with would you your fix fixes fixed add adds added make makes bug \
    issue please thanks currently expected actual example http https www com github";

pub(crate) struct Query<'t> {
    pub(crate) words: Vec<Word<'t>>,
    /// Whole names, which a file may declare.
    pub(crate) names: Vec<Word<'t>>,
    /// Neighbouring words, as in a quoted message.
    pub(crate) pairs: HashSet<[usize; 2]>,
    positions: HashMap<Term, usize>,
}

pub(crate) struct Word<'t> {
    pub(crate) term: Term,
    pub(crate) weight: f32,
    /// The name that it first stood in.
    pub(crate) spelling: &'t str,
    /// Whether that is written as code, and not as prose.
    pub(crate) is_code: bool,
    is_in_title: bool,
}

impl<'t> Query<'t> {
    pub(crate) fn new(text: &'t str) -> Self {
        let stop: HashSet<Term> =
            STOP_WORDS.split(' ').map(|word| terms::stem(word.as_bytes())).collect();
        let title_end = text
            .trim_start()
            .find('\n')
            .map_or(text.len(), |end| end + text.len() - text.trim_start().len());
        let mut words = WordCounter::default();
        let mut names = WordCounter::default();
        let mut pairs = HashSet::default();
        let mut last = None;
        for name in terms::names(text.as_bytes()) {
            let start = name.as_ptr().addr() - text.as_ptr().addr();
            let before = &text[..start];
            let spelling = &text[start..start + name.len()];
            let after = &text[start + name.len()..];
            let is_code = terms::parts(name).count() > 1
                || before.ends_with(['`', '.', ':'])
                || after.starts_with(['(', '`'])
                || after.starts_with("::");
            let word = |term| Word {
                term,
                weight: 0.0,
                spelling,
                is_code,
                is_in_title: start < title_end,
            };
            terms::of_name(name, |term| {
                if !stop.contains(&term) {
                    let at = words.count(word(term));
                    pairs.extend(
                        last.zip(at).filter(|(last, at)| last != at).map(<[usize; 2]>::from),
                    );
                    last = at;
                }
            });
            if is_code || !stop.contains(&terms::stem(name)) {
                names.count(word(terms::whole(name)));
            }
        }
        Self {
            positions: words.positions.clone(),
            words: words.weighed(),
            names: names.weighed(),
            pairs,
        }
    }

    /// For each word of `text`, gives `take` its position in [`words`](Self::words), or a gap if
    /// the query lacks it.
    pub(crate) fn matches(&self, text: &[u8], mut take: impl FnMut(Option<usize>)) {
        terms::of_text(text, |term| take(self.positions.get(&term).copied()));
    }

    /// The counts of our words in each of `texts`.
    pub(crate) fn count_in<'a>(&self, texts: impl Iterator<Item = &'a str>) -> Vec<Counts> {
        let count = |text: &str| {
            let mut counts = Counts::default();
            self.matches(text.as_bytes(), |word| counts.add(word));
            counts
        };
        texts.map(count).collect()
    }

    /// For each word, its weight times its rarity among `texts`.
    pub(crate) fn values(&self, texts: &[Counts]) -> Vec<f32> {
        let mut holders = vec![0.0; self.words.len()];
        texts.iter().flat_map(|text| &text.found).for_each(|(word, _)| holders[*word] += 1.0);
        let rarity =
            |holders: f32| (1.0 + (texts.len() as f32 - holders + 0.5) / (holders + 0.5)).ln();
        self.words
            .iter()
            .zip(holders)
            .map(|(word, holders)| word.weight * rarity(holders))
            .collect()
    }

    /// BM25.
    pub(crate) fn score(&self, texts: &[Counts]) -> Vec<f32> {
        let values = self.values(texts);
        let mean = texts.iter().map(|it| it.length).sum::<usize>() as f32 / texts.len() as f32;
        texts.iter().map(|text| text.score(&values, mean)).collect()
    }
}

/// How often a text has each of a query's words.
#[derive(Clone, Default)]
pub(crate) struct Counts {
    pub(crate) found: Vec<(usize, u32)>,
    pub(crate) length: usize,
}

impl Counts {
    pub(crate) fn add(&mut self, word: Option<usize>) {
        self.length += 1;
        match word.map(|word| (word, self.found.binary_search_by_key(&word, |(it, _)| *it))) {
            Some((_, Ok(at))) => self.found[at].1 += 1,
            Some((word, Err(at))) => self.found.insert(at, (word, 1)),
            None => {}
        }
    }

    pub(crate) fn score(&self, values: &[f32], mean_length: f32) -> f32 {
        let norm = SATURATION
            * (1.0 - LENGTH_PENALTY + LENGTH_PENALTY * self.length as f32 / mean_length.max(1.0));
        self.found
            .iter()
            .map(|&(word, count)| values[word] * count as f32 / (count as f32 + norm))
            .sum()
    }
}

#[derive(Default)]
struct WordCounter<'t> {
    /// Each with its count.
    words: Vec<(Word<'t>, u32)>,
    positions: HashMap<Term, usize>,
}

impl<'t> WordCounter<'t> {
    fn count(&mut self, word: Word<'t>) -> Option<usize> {
        let term = word.term;
        let is_code = word.is_code;
        if self.words.len() < MAX_TERMS && !self.positions.contains_key(&term) {
            self.positions.insert(term, self.words.len());
            self.words.push((word, 0));
        }
        let at = *self.positions.get(&term)?;
        self.words[at].0.is_code |= is_code;
        self.words[at].1 += 1;
        Some(at)
    }

    fn weighed(self) -> Vec<Word<'t>> {
        let weigh = |(word, count): (Word<'t>, u32)| Word {
            weight: 1.0 + (count as f32).ln() + TITLE_WEIGHT * f32::from(word.is_in_title),
            ..word
        };
        self.words.into_iter().map(weigh).collect()
    }
}
