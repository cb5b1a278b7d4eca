//! Labelled cases through the whole binary.

mod commands;
pub(crate) mod fixes;
mod issues;
mod replay;
mod reviews;
mod tickets;

use std::fs;
use std::path::Path;

use anyhow::Result;
use serde_json::Value;

pub(crate) use self::replay::replay;
pub(crate) use self::reviews::reviews;
use crate::workspace;

pub(crate) fn run(cases: &Path) -> Result<()> {
    let cases = fs::read_to_string(cases)?
        .lines()
        .map(serde_json::from_str)
        .collect::<Result<Vec<Value>, _>>()?;
    let score = if cases.iter().all(|case| case["command"].is_string()) {
        commands::score
    } else if cases.iter().all(|case| case["query"].is_string()) {
        issues::score
    } else {
        tickets::score
    };
    score(&workspace::release()?, &cases)
}
