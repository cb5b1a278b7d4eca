//! No new or changed test notices the change. Does an old one, through new test data?
//!
//! A test may take its cases from a table outside its body, or from files. If the change adds such
//! data, its test code is run on the base's code, and a test that fails only there has noticed.

use std::collections::HashSet;

use pitcrew_agent_core::FileChange;
use pitcrew_checks::overlay;
use pitcrew_ecosystems::paths::{is_source, is_test_code};
use pitcrew_ecosystems::reports::Outcome;

use super::old_tests;
use crate::changed_tests::find::has_code_outside_tests;
use crate::links::ReportedTest;
use crate::request::ProofContext;
use crate::trials::{Error, TrialPurpose};

/// `tests` are those of the head.
pub(crate) fn is_noticed(
    context: ProofContext<'_>,
    change: &[FileChange],
    tests: &[ReportedTest<'_>],
) -> Result<bool, Error> {
    let ProofContext { request, trees, .. } = context;
    let may_be_data = |file: &&FileChange| {
        is_test_code(&file.path) && (!is_source(&file.path) || has_code_outside_tests(file))
    };
    let data: Vec<_> = change.iter().filter(may_be_data).collect();
    if data.is_empty() {
        return Ok(false);
    }
    let old_code = trees.overlaid(request.base, request.head, overlay(change, &[]))?;
    let runs = old_tests::runs_for(context, &old_code, TrialPurpose::Base, &data, tests)?;
    let passing = tests.iter().filter(|test| test.result.outcome == Outcome::Passed);
    let passing: HashSet<_> = passing.map(|test| test.result.identity()).collect();
    let mut on_base = runs.iter().flat_map(|(_, run)| run.results());
    Ok(on_base.any(|test| test.outcome == Outcome::Failed && passing.contains(&test.identity())))
}
