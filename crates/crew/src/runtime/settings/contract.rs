//! `contract` and `evidence`: what a change may touch, and what shows that it is done.

use schemars::JsonSchema;
use serde::Deserialize;

#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[schemars(rename = "ContractSettings")]
#[serde(default, rename_all = "camelCase", deny_unknown_fields, expecting = "an object")]
pub(super) struct ContractSection {
    /// Files, folders and globs that every batch may change.
    pub(super) allowed: Vec<String>,
    /// Those that no batch may change, besides this file, a bundle's own and the forge's CI files.
    pub(super) forbidden: Vec<String>,
    /// Packages that may be added. A `*` ends a prefix, as in `@types/*`.
    pub(super) dependencies: Vec<String>,
    /// The rounds of repair before a person is asked: 5 by default.
    pub(super) max_repairs: Option<usize>,
}

#[derive(Clone, Copy, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields, expecting = "an object")]
pub(super) struct EvidenceSettings {
    /// A criterion that is only `covered` blocks a pass.
    pub(super) require_failure: bool,
    /// A `manual` criterion blocks a pass until a person runs `pitcrew allow`.
    pub(super) approve_manual: bool,
    /// A test that also fails on the base blocks a pass.
    pub(super) strict: bool,
}
