//! Reads and writes Matrix Builder's store, in `.mb/` and `.matrix/`.
//!
//! Matrix Builder reads some of these files strictly, so none of those gets a new field.

mod files;

use std::path::{Path, PathBuf};

use pitcrew_storage::{Root, read_text, write_atomic};
use serde::Serialize;
use serde::de::DeserializeOwned;

pub(crate) use self::files::{
    Batch, BatchStatus, Blueprint, CommitRecord, Manifest, Plan, StoredProject, Task,
};
use crate::error::Error;
use crate::file_names::BUNDLE_BLUEPRINT;

pub(crate) const PROJECT: &str = ".mb/project.json";
pub(crate) const BLUEPRINT: &str = ".mb/blueprint.json";
const MAX_BYTES: u64 = 16 << 20;

/// A project's batches and commits, in Matrix Builder's format.
#[derive(Clone, Debug)]
pub struct Store {
    root: PathBuf,
}

impl Store {
    /// The store in `folder`. Nothing is read or made yet.
    pub fn at(folder: impl Into<PathBuf>) -> Self {
        Self { root: folder.into() }
    }

    /// Whether the store exists, even if it is damaged.
    pub fn exists(&self) -> bool {
        [PROJECT, ".mb/batches"].iter().any(|name| self.path(name).exists())
    }

    /// Whether the store exists, or a bundle to start it from.
    pub fn is_begun(&self) -> bool {
        self.exists() || self.path(BUNDLE_BLUEPRINT).exists()
    }

    /// As [`exists`](Self::exists), with its absence as an error.
    pub fn require(&self) -> Result<(), Error> {
        if self.exists() { Ok(()) } else { Err(Error::NoStore(self.root.clone())) }
    }

    pub(crate) fn path(&self, name: &str) -> PathBuf {
        self.root.join(name)
    }

    pub(crate) fn project(&self) -> Result<StoredProject, Error> {
        self.require()?;
        self.read(PROJECT)
    }

    /// All batches, oldest first.
    pub(crate) fn batches(&self) -> Result<Vec<Batch>, Error> {
        self.numbered(".mb/batches", "/batch.json").iter().map(|name| self.read(name)).collect()
    }

    /// The batch with this id or number, or else the newest.
    pub(crate) fn batch(&self, wanted: Option<&str>) -> Result<Batch, Error> {
        let mut batches = self.batches()?;
        let newest = batches.last().ok_or(Error::NoBatch)?.batch_id.clone();
        let wanted = wanted.map(str::trim).filter(|it| !it.is_empty()).unwrap_or(&newest);
        batches.retain(|batch| batch.batch_id == wanted || wanted.parse() == Ok(batch.ordinal));
        batches
            .pop()
            .ok_or_else(|| Error::UnknownBatch { given: wanted.to_owned(), newest: newest.clone() })
    }

    /// The manifests of all commits, oldest first.
    pub(crate) fn manifests(&self) -> Result<Vec<Manifest>, Error> {
        self.numbered(".mb/commits", "/manifest.json").iter().map(|name| self.read(name)).collect()
    }

    pub(crate) fn read<T: DeserializeOwned>(&self, name: &str) -> Result<T, Error> {
        let path = self.path(name);
        let damaged = |cause: String| Error::Damaged { path: path.clone(), cause };
        let text = read_text(&path, MAX_BYTES).map_err(|error| match error.is_not_found() {
            true => damaged("it is missing".to_owned()),
            false => error.into(),
        })?;
        serde_json::from_str(&text).map_err(|cause| damaged(cause.to_string()))
    }

    pub(crate) fn bytes(&self, name: &str) -> Result<Vec<u8>, Error> {
        let path = self.root.join(Root::open(&self.root)?.resolve(name)?);
        Ok(std::fs::read(&path).map_err(|cause| pitcrew_storage::Error::Read { path, cause })?)
    }

    pub(crate) fn write(&self, name: &str, value: &impl Serialize) -> Result<(), Error> {
        self.write_file(
            name,
            serde_json::to_string_pretty(value).expect("its keys are strings") + "\n",
        )
        .map(drop)
    }

    pub(crate) fn write_file(
        &self,
        name: &str,
        content: impl AsRef<[u8]>,
    ) -> Result<PathBuf, Error> {
        let path = self.writable_path(name)?;
        let content = content.as_ref();
        // A link is always replaced, even if the file that it leads to has this content.
        let is_as_long = path
            .symlink_metadata()
            .is_ok_and(|old| old.is_file() && old.len() == content.len() as u64);
        if !is_as_long || !std::fs::read(&path).is_ok_and(|old| old == content) {
            write_atomic(&path, content)?;
        }
        Ok(path)
    }

    /// The path of `name`, unless a coder has put a link in the way that leads out of the store.
    fn writable_path(&self, name: &str) -> Result<PathBuf, Error> {
        let path = self.path(name);
        let mut folders = path.ancestors().skip(1).take_while(|folder| *folder != self.root);
        if let Some(folder) = folders.find(|folder| folder.symlink_metadata().is_ok()) {
            Root::open(&self.root)?.resolve(folder)?;
        }
        Ok(path)
    }

    /// The files `folder/N<suffix>`, in the order of their numbers.
    pub(crate) fn numbered(&self, folder: &str, suffix: &str) -> Vec<String> {
        let number = |entry: std::fs::DirEntry| {
            let digits = Path::new(&entry.file_name()).file_stem()?.to_str()?.to_owned();
            Some((digits.parse::<u32>().ok()?, format!("{folder}/{digits}{suffix}")))
        };
        let mut found: Vec<_> = self
            .path(folder)
            .read_dir()
            .into_iter()
            .flatten()
            .flatten()
            .filter_map(number)
            .collect();
        found.sort();
        found.dedup();
        found.into_iter().map(|(_, name)| name).filter(|name| self.path(name).exists()).collect()
    }
}
