//! Names and fingerprints that are unique in a file. Readers drop all but the first of two equal ones.

use std::collections::{HashMap, HashSet};

use xxhash_rust::xxh3::xxh3_128;

use crate::report::{Case, Entry, plain};

/// The names that a file has used so far.
#[derive(Default)]
pub(super) struct Names {
    taken: HashSet<String>,
    /// The last number that each name was given.
    counts: HashMap<String, usize>,
}

impl Names {
    /// `name`, with a number after it if it has been used.
    pub(super) fn unique(&mut self, name: String) -> String {
        let count = self.counts.entry(name.clone()).or_insert(1);
        let mut candidate = name.clone();
        while !self.taken.insert(candidate.clone()) {
            *count += 1;
            candidate = format!("{name} ({count})");
        }
        candidate
    }

    /// A hash by which a reader knows `entry` again in a later run. It leaves out the line, which
    /// moves with every edit above it.
    pub(super) fn fingerprint(&mut self, entry: &Entry) -> String {
        let what = if entry.id.is_empty() { &entry.message } else { &entry.id };
        let name = format!("{}\0{}\0{what}", entry.rule, entry.file().unwrap_or_default());
        format!("{:032x}", xxh3_128(self.unique(name).as_bytes()))
    }
}

/// The case's name, and its file if it has one.
pub(super) fn full_name(case: &Case) -> String {
    match &case.path {
        Some(path) => format!("{} ({})", plain(&case.name), plain(path)),
        None => plain(&case.name),
    }
}
