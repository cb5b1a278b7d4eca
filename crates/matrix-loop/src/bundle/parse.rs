//! Reads a bundle from `MATRIX_BLUEPRINT.yaml` and its lock, and applies it to a contract.

use std::collections::BTreeMap;

use pitcrew_ecosystems::commands::within;
use serde::Deserialize;
use serde::de::DeserializeOwned;

use super::stacks::STACKS;
use crate::contract::Contract;
use crate::error::Error;
use crate::file_names::{
    BUNDLE_ACCEPTANCE, BUNDLE_BLUEPRINT, BUNDLE_CHECKSUMS, BUNDLE_LOCK, BUNDLE_MANIFEST,
    BUNDLE_ROOTS,
};
use crate::store::Task;

/// The paths that Matrix Builder lets a batch change besides the roots.
const ALSO_ALLOWED: &[&str] =
    &["docs/", ".github/", ".env.example", ".gitignore", ".dockerignore", "README.md"];
/// The bundle's record of itself, and the prompts that it gives a coder.
const SEALED: &[&str] = &[BUNDLE_MANIFEST, BUNDLE_CHECKSUMS, "coder-prompts/"];
const STOCK_COMMANDS: &[&str] = &["pytest -q", "ruff check .", "npm run build"];

#[derive(Debug, Deserialize)]
pub(crate) struct Bundle {
    pub(crate) blueprint_id: String,
    pub(crate) goal: String,
    pub(crate) name: Option<String>,
    pub(crate) quality_level: Option<String>,
    #[serde(default)]
    pub(crate) allowed_stack: BTreeMap<String, Option<String>>,
    #[serde(default)]
    pub(crate) required_files: Vec<String>,
    #[serde(default)]
    allowed_change_scopes: Vec<Task>,
    #[serde(default)]
    forbidden: Vec<String>,
    #[serde(skip)]
    pub(crate) commands: Vec<String>,
}

#[derive(Deserialize)]
struct Lock {
    #[serde(default)]
    control_files: Vec<String>,
}

impl Bundle {
    /// The bundle among the files that `read` gives, if there is one.
    pub(crate) fn read(read: impl Fn(&str) -> Option<String>) -> Result<Option<Self>, Error> {
        let Some(blueprint) = read(BUNDLE_BLUEPRINT) else { return Ok(None) };
        let mut bundle: Self = parse(BUNDLE_BLUEPRINT, &blueprint)?;
        let lock =
            read(BUNDLE_LOCK).ok_or_else(|| Error::Bundle(format!("{BUNDLE_LOCK} is missing")))?;
        bundle.forbidden.extend(parse::<Lock>(BUNDLE_LOCK, &lock)?.control_files);
        // Only the stock commands are taken from this file, since no person has approved any other.
        let acceptance = read(BUNDLE_ACCEPTANCE).unwrap_or_else(|| STOCK_COMMANDS.join("\n"));
        let package = if read("package.json").is_none() && read("frontend/package.json").is_some() {
            "frontend"
        } else {
            ""
        };
        bundle.commands = STOCK_COMMANDS
            .iter()
            .filter(|it| acceptance.contains(**it))
            .map(|it| within(if it.starts_with("npm ") { package } else { "" }, it))
            .collect();
        Ok(Some(bundle))
    }

    /// Gives `contract` the bundle's scope, dependencies and commands.
    pub(crate) fn apply_to(self, contract: &mut Contract) {
        contract.is_bundle = true;
        contract
            .forbidden
            .extend(self.forbidden.into_iter().chain(SEALED.iter().map(|it| (*it).to_owned())));
        let scopes = self.allowed_change_scopes.into_iter().flat_map(|task| task.allowed_files);
        let required = self
            .required_files
            .iter()
            .filter(|file| !contract.forbidden.contains(file))
            .cloned()
            .collect::<Vec<_>>();
        contract.allow(
            BUNDLE_ROOTS
                .iter()
                .chain(ALSO_ALLOWED)
                .map(|it| (*it).to_owned())
                .chain(scopes)
                .chain(required),
        );

        let is_chosen = |name: &str| {
            self.allowed_stack.values().flatten().any(|it| it.eq_ignore_ascii_case(name))
        };
        let packages =
            STACKS.iter().filter(|(name, ..)| is_chosen(name)).flat_map(|(.., packages)| *packages);
        contract.dependencies.extend(packages.map(|it| (*it).to_owned()));
        contract.required = self.required_files;
        contract.commands = self.commands;
    }
}

fn parse<T: DeserializeOwned>(name: &str, text: &str) -> Result<T, Error> {
    serde_saphyr::from_str(text.trim_start_matches('\u{FEFF}')).map_err(|error| {
        let cause = error.to_string();
        Error::Bundle(format!(
            "{name}: {}",
            cause.lines().next().unwrap_or_default().trim_start_matches("error: ")
        ))
    })
}
