//! GitHub Actions.

mod announce;
mod event;

use super::System;
use crate::closing::ClosingSyntax;

pub(super) static SYSTEM: System = System {
    name: "GitHub Actions",
    marker: "GITHUB_ACTIONS",
    read: event::read,
    closing: ClosingSyntax {
        keyword: r"(?:close[sd]?|fix(?:e[sd])?|resolve[sd]?):?[ \t]+",
        separator: None,
    },
    full_history_advice: "Give the step `actions/checkout` the input `fetch-depth: 0`.",
    announce: Some(announce::announce),
    break_commands: announce::break_commands,
};
