//! Ids as Matrix Builder computes them, so that either program can continue the other's store.

use std::collections::BTreeMap;
use std::fmt::Display;

use sha2::{Digest, Sha256};

pub(crate) fn sha256(content: impl AsRef<[u8]>) -> String {
    Sha256::digest(content).iter().map(|byte| format!("{byte:02x}")).collect()
}

/// The list of `files` that `sha256sum --check` reads.
pub(crate) fn checksums(files: &BTreeMap<impl Display, impl AsRef<[u8]>>) -> String {
    files.iter().map(|(name, content)| format!("{}  {name}\n", sha256(content))).collect()
}

pub(crate) fn short(parts: &[&str]) -> String {
    sha256(parts.join("|"))[..12].to_owned()
}

pub(crate) fn candidate(idea: &str, quality: &str) -> String {
    format!("cand-{}", short(&[idea, "generic", quality]))
}

pub(crate) fn blueprint(idea: &str, candidate: &str) -> String {
    format!("bp-{}", short(&[idea, candidate]))
}

pub(crate) fn batch(blueprint: &str, ordinal: u32, change_type: &str, goal: &str) -> String {
    format!("bat-{}", short(&[blueprint, &ordinal.to_string(), change_type, goal]))
}

pub(crate) fn report(blueprint: &str) -> String {
    format!("val-{}", short(&[blueprint]))
}

/// Matrix Builder's `tree_hash` covers only the sorted names. The ledger has the hash of the
/// content.
pub(crate) fn tree(files: &[String]) -> String {
    format!("sha256:{}", sha256(files.join("\n")))
}

pub(crate) fn commit(project: &str, number: u32, tree: &str) -> String {
    format!("mc-{}", short(&[&format!("{project}:{number}:{tree}")]))
}
