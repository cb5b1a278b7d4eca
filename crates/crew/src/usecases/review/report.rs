//! A finished review, as a reply and as a comment.

use std::fmt;

use minijinja::context;
use pitcrew_agent_core::template::{render, value};
use pitcrew_agent_core::{secret, template};
use pitcrew_downstream::Gate;
use pitcrew_downstream::forge::{Pull, RedCheck, Thread, Written};
use pitcrew_matrix_loop::{Doubt, Evidence};
use serde::Serialize;

use super::findings::ReviewFinding;
use super::hunks;
use super::hunks::Hunk;
use super::preview::Preview;

/// What a reply leaves for the review, beside the lines of `do`.
const REPLY_CHARS: usize = 6800;

/// A review, which is a preview unless it says that it was posted.
#[derive(Clone, Debug, Serialize)]
pub struct Review {
    /// What was compared with what.
    pub(super) reviewed: String,
    pub(crate) pr: Option<Pull>,
    pub(super) files_changed: usize,
    pub(super) evidence: Vec<Evidence>,
    /// The doubts of the check, with the coder's answers.
    pub(super) doubts: Vec<Doubt>,
    /// The findings, with the worst first.
    pub(super) findings: Vec<ReviewFinding>,
    /// How many of them are critical or high.
    pub(super) blocking: usize,
    pub(super) quality_gate: Option<Gate>,
    pub(crate) fixes: Fixes,
    pub(super) preview: Option<Preview>,
    pub(super) hunks: Vec<Hunk>,
    /// The summary comment, as it is or would be posted.
    pub(super) summary: String,
    pub(super) posted: Option<Posted>,
    /// What was not looked at, and why.
    pub(super) gaps: Vec<String>,
}

/// What a pull request waits for.
#[derive(Clone, Debug, Default, Serialize)]
pub(crate) struct Fixes {
    pub(super) threads: Vec<Thread>,
    pub(super) checks: Vec<RedCheck>,
}

impl Fixes {
    pub(crate) fn is_empty(&self) -> bool {
        self.threads.is_empty() && self.checks.is_empty()
    }
}

#[derive(Clone, Debug, Serialize)]
pub(super) struct Posted {
    pub(super) summary: Written,
    /// How many comments on lines are new.
    pub(super) comments: usize,
}

impl Review {
    /// The review without its next step. The hunks get the room that the rest leaves.
    pub(crate) fn text(&self) -> String {
        let text = render(
            template!("review.txt"),
            context! { table => Evidence::table(&self.evidence), ..value(self) },
        );
        let hunks = hunks::shown(&self.hunks, REPLY_CHARS.saturating_sub(text.len()));
        secret::redact(format!("{}\n\n{hunks}", text.trim()).trim()).into_owned()
    }

    pub(crate) fn next_step(&self) -> String {
        render(template!("review_next.txt"), value(self)).trim().to_owned()
    }

    pub(super) fn markdown(&self) -> String {
        let text = render(
            template!("summary.md"),
            context! { table => Evidence::markdown(&self.evidence), ..value(self) },
        );
        secret::redact(text.trim()).into_owned()
    }
}

impl fmt::Display for Review {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}\n\nNext: {}", self.text(), self.next_step())
    }
}
