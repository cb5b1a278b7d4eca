//! The terms of every file. Each file is read on every run, so nothing in the cache can be stale:
//! a record is found by the hash of the content that it was made from.

use std::borrow::Cow;
use std::fs::File;
use std::io::Read;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use foldhash::{HashMap, HashSet};
use pitcrew_agent_core::RepoPath;
use pitcrew_distiller::MAX_SOURCE_BYTES;
use rayon::prelude::*;
use xxhash_rust::xxh3::xxh3_64;

use crate::candidates::{self, FileRole};
use crate::terms::{self, Term};
use crate::{Scope, definitions};

pub(crate) const FILE: &str = "terms";
const HEADER_BYTES: usize = 20;
/// A term and its count.
const ENTRY_BYTES: usize = 5;
/// How many files are indexed between two reports.
const PROGRESS_STEP: usize = 1000;

pub(crate) struct Index<'a> {
    pub(crate) documents: Vec<Document<'a>>,
    pub(crate) too_large: Vec<&'a RepoPath>,
}

pub(crate) struct Document<'a> {
    pub(crate) path: &'a RepoPath,
    pub(crate) part: FileRole,
    record: Record<'a>,
}

/// The stored form of one file: its hash, its number of terms, the sizes of two tables, and the
/// tables. The first has the file's terms, and the second the terms of the names that it declares.
struct Record<'a>(Cow<'a, [u8]>);

/// Terms in order, each with its count.
#[derive(Clone, Copy)]
pub(crate) struct Table<'a>(&'a [[u8; ENTRY_BYTES]]);

#[derive(Default)]
struct Workspace {
    content: Vec<u8>,
    counts: HashMap<Term, u32>,
}

impl<'a> Index<'a> {
    /// `cached` is what the cache held. It is brought up to date.
    pub(crate) fn build(scope: &Scope<'a>, cached: &'a [u8]) -> Self {
        let known: HashMap<u64, &[u8]> =
            records(cached).map(|bytes| (Record(bytes.into()).key(), bytes)).collect();
        let files = candidates::select(scope.root, scope.files);
        let made = AtomicUsize::new(0);
        let read =
            files.par_iter().map_init(Workspace::default, |Workspace { content, counts }, path| {
                let file = scope.root.path().join(path);
                let size = file.symlink_metadata().ok().filter(|it| it.is_file())?.len();
                if size > MAX_SOURCE_BYTES as u64 {
                    return Some(None);
                }
                content.clear();
                File::open(file).and_then(|file| file.take(size).read_to_end(content)).ok()?;
                let key = xxh3_64(content);
                Some(Some(Record(known.get(&key).copied().map_or_else(
                    || {
                        let made = made.fetch_add(1, Relaxed) + 1;
                        scope
                            .progress
                            .filter(|_| made.is_multiple_of(PROGRESS_STEP))
                            .inspect(|tell| tell(made, files.len()));
                        Cow::Owned(record(key, content, counts))
                    },
                    Cow::Borrowed,
                ))))
            });

        let read: Vec<_> = read.collect();

        let mut index = Self { documents: Vec::new(), too_large: Vec::new() };
        for (path, record) in
            files.into_iter().zip(read).filter_map(|(path, read)| Some((path, read?)))
        {
            match record {
                Some(record) => {
                    index.documents.push(Document { path, part: FileRole::of(path), record })
                }
                None => index.too_large.push(path),
            }
        }
        if let Some(cache) = scope.cache.as_ref().filter(|_| made.into_inner() > 0) {
            cache.save(FILE, index.with_older(cached));
        }
        index.documents.retain(|document| document.length() > 0);
        index
    }

    /// The new content of the cache: this tree's records, and up to as many bytes of records from
    /// other branches.
    fn with_older(&self, cached: &[u8]) -> Vec<u8> {
        let mut seen = HashSet::default();
        let mut bytes = Vec::new();
        let own = self.documents.iter().map(|document| &*document.record.0);
        let limit = 2 * own.clone().map(<[u8]>::len).sum::<usize>();
        for record in
            own.chain(records(cached)).filter(|it| seen.insert(Record((*it).into()).key()))
        {
            if bytes.len() + record.len() <= limit {
                bytes.extend_from_slice(record);
            }
        }
        bytes
    }
}

impl Document<'_> {
    /// Its number of terms.
    pub(crate) fn length(&self) -> usize {
        self.record.field(0)
    }

    pub(crate) fn terms(&self) -> Table<'_> {
        Table(&self.record.entries()[..self.record.field(1)])
    }

    pub(crate) fn declared(&self) -> Table<'_> {
        Table(&self.record.entries()[self.record.field(1)..])
    }
}

impl Record<'_> {
    fn key(&self) -> u64 {
        self.0.first_chunk().map_or(0, |bytes| u64::from_le_bytes(*bytes))
    }

    fn field(&self, number: usize) -> usize {
        self.0[8 + 4 * number..]
            .first_chunk()
            .map_or(0, |bytes| u32::from_le_bytes(*bytes) as usize)
    }

    fn entries(&self) -> &[[u8; ENTRY_BYTES]] {
        self.0[HEADER_BYTES..].as_chunks().0
    }
}

impl Table<'_> {
    pub(crate) fn count(self, term: Term) -> u32 {
        let found = self
            .0
            .binary_search_by_key(&term, |&[a, b, c, d, _]| Term::from_le_bytes([a, b, c, d]));
        found.map_or(0, |at| self.0[at][4].into())
    }

    pub(crate) fn len(self) -> usize {
        self.0.len()
    }
}

fn records(mut bytes: &[u8]) -> impl Iterator<Item = &[u8]> {
    std::iter::from_fn(move || {
        let header = Record(bytes.get(..HEADER_BYTES)?.into());
        let record;
        (record, bytes) = bytes
            .split_at_checked(HEADER_BYTES + ENTRY_BYTES * (header.field(1) + header.field(2)))?;
        Some(record)
    })
}

fn record(key: u64, content: &[u8], counts: &mut HashMap<Term, u32>) -> Vec<u8> {
    let content = if candidates::is_written(content) {
        content.strip_prefix("\u{FEFF}".as_bytes()).unwrap_or(content)
    } else {
        &[]
    };
    // Names repeat, so each is taken apart once.
    let mut names: HashMap<&[u8], u32> =
        HashMap::with_capacity_and_hasher(content.len() / 64, Default::default());
    terms::names(content).for_each(|name| *names.entry(name).or_default() += 1);
    names.into_iter().for_each(|(name, count)| {
        terms::of_name(name, |term| *counts.entry(term).or_default() += count)
    });
    let length: u32 = counts.values().sum();
    let used = table(counts);

    for name in content.split(|byte| *byte == b'\n').filter_map(definitions::declared) {
        let words = terms::parts(name).map(terms::stem);
        words.chain([terms::whole(name)]).for_each(|term| *counts.entry(term).or_default() += 1);
    }
    let declared = table(counts);
    let header = [length, used.len() as u32, declared.len() as u32].map(u32::to_le_bytes);
    [&key.to_le_bytes(), header.as_flattened(), used.as_flattened(), declared.as_flattened()]
        .concat()
}

fn table(counts: &mut HashMap<Term, u32>) -> Vec<[u8; ENTRY_BYTES]> {
    let mut sorted: Vec<_> = counts.drain().collect();
    sorted.sort_unstable();
    let entry = |(term, count): (Term, u32)| {
        let [a, b, c, d] = term.to_le_bytes();
        [a, b, c, d, count.try_into().unwrap_or(u8::MAX)]
    };
    sorted.into_iter().map(entry).collect()
}
