//! The id of each rule that a finding or a doubt can be about.
//!
//! Scripts and stored verdicts rely on these ids, so they never change. Those in capitals are Matrix
//! Builder's.

// The contract.

/// The store was edited, or the settings changed after planning.
pub const STORE_EDITED: &str = "RMD-001";
/// The change touches a path that the contract forbids.
pub const FORBIDDEN_PATH: &str = "RMD-002";
/// The change touches a file that the contract does not allow.
pub const OUT_OF_SCOPE: &str = "RMD-107";
/// A dependency is not approved, or now comes from another source.
pub const UNAPPROVED_DEPENDENCY: &str = "RMD-116";
/// A file that the bundle requires is gone.
pub const REQUIRED_FILE_MISSING: &str = "DOC-001";
/// Nothing has changed.
pub const NO_CHANGE: &str = "no-change";
/// A refactoring changes a public declaration.
pub const API_CHANGED: &str = "api-changed";
/// An added line matches the pattern of a learned rule.
pub const LEARNED_RULE: &str = "learned-rule";

// Notes of `verify`, which block nothing.

/// The change edits the files that define the forge's CI.
pub const CI_EDITED: &str = "ci-edited";
/// The change edits pitcrew's settings.
pub const SETTINGS_EDITED: &str = "settings-edited";
/// The change edits the file that its own criteria are read from.
pub const TICKET_EDITED: &str = "ticket-edited";

// The content of the change.

/// An added line holds a secret.
pub const SECRET: &str = "SEC-001";
/// An added line is a marker of a merge conflict.
pub const CONFLICT_MARKER: &str = "conflict-marker";
/// A file is too large to be inspected.
pub const TOO_LARGE: &str = "too-large";
/// An added line is there only for debugging.
pub const DEBUG_LEFTOVER: &str = "debug-leftover";
/// An added line switches a linter or a type checker off.
pub const LINT_SILENCED: &str = "lint-silenced";
/// An added line leaves a note of unfinished work.
pub const NEW_TODO: &str = "new-todo";
/// Source code has changed, and no test has.
pub const NO_TEST: &str = "no-test";

// The branch and the repository.

/// The change relies on a file that a commit would lack.
pub const HIDDEN_FILE: &str = "hidden-file";
/// The change adds a repository that is no submodule.
pub const NESTED_REPOSITORY: &str = "nested-repository";
/// A submodule is at an older commit than on the base.
pub const SUBMODULE_BEHIND: &str = "submodule-behind";
/// A submodule is at a commit that its remote lacks.
pub const SUBMODULE_UNPUSHED: &str = "submodule-unpushed";
/// The branch has commits of a ticket that it is not stacked on.
pub const OTHER_TICKET: &str = "other-ticket";
/// An earlier commit of the branch holds a secret.
pub const SECRET_IN_HISTORY: &str = "secret-in-history";

// Tests and check commands.

/// A test is gone.
pub const TEST_DELETED: &str = "test-deleted";
/// A test is gone together with the code that it tested.
pub const TEST_REMOVED: &str = "test-removed";
/// A test is switched off.
pub const TEST_SKIPPED: &str = "test-skipped";
/// A test is focused, so that the others do not run.
pub const TEST_FOCUSED: &str = "test-focused";
/// A test checks less than it did.
pub const TEST_WEAKENED: &str = "test-weakened";
/// A test that passes on the base no longer runs, or no longer passes after a refactoring.
pub const TEST_LOST: &str = "test-lost";
/// A new or changed test both fails and passes on the same content.
pub const TEST_FLAKY: &str = "test-flaky";
/// The new tests run the changed code, and none of them would notice if it were wrong.
pub const TESTS_HOLLOW: &str = "tests-hollow";
/// A test script, or the settings of a tool, check less than they did.
pub const CHECK_WEAKENED: &str = "check-weakened";
/// A command has a failure that the base does not have.
pub const CHECK_FAILED: &str = "check-failed";
/// A command has no program, no script or nothing to test.
pub const CHECK_SKIPPED: &str = "check-skipped";
/// Nobody has approved a command.
pub const CHECK_UNTRUSTED: &str = "check-untrusted";
/// The commands change a file on every run.
pub const CHANGED_DURING_CHECK: &str = "changed-during-check";

// The evidence for a criterion.

/// No test of the criterion has run.
pub const EVIDENCE_MISSING: &str = "evidence-missing";
/// A test of the criterion fails.
pub const EVIDENCE_FAILING: &str = "evidence-failing";
/// A test of the criterion passes only sometimes.
pub const EVIDENCE_FLAKY: &str = "evidence-flaky";
/// The tests of the criterion would not notice wrong code.
pub const EVIDENCE_HOLLOW: &str = "evidence-hollow";
/// The tests of the criterion pass on the base too, and the settings ask for more.
pub const EVIDENCE_COVERED: &str = "evidence-covered";
/// The criterion has only manual steps, and waits for a person's approval.
pub const EVIDENCE_MANUAL: &str = "evidence-manual";
/// A test is tagged with a criterion that the ticket does not have.
pub const EVIDENCE_UNKNOWN: &str = "evidence-unknown";
/// No criterion of the ticket is proven.
pub const EVIDENCE_UNPROVEN: &str = "evidence-unproven";

// Doubts, which block nothing.

/// A test of the base fails on the new code, and is linked to no criterion.
pub const EXPECTATION_CHANGED: &str = "expectation-changed";
/// A new or changed test passes whatever the changed functions that it runs return.
pub const TEST_HOLLOW: &str = "test-hollow";
/// A changed test fails, and does so on the base too.
pub const TEST_STILL_FAILS: &str = "test-still-fails";
/// A value that the criterion names is in none of its tests.
pub const EXAMPLE_UNTESTED: &str = "example-untested";
/// One test stands for more criteria than it has assertions.
pub const TEST_SHARED: &str = "test-shared";
/// The criterion names a function that its tests never run.
pub const FUNCTION_UNREACHED: &str = "function-unreached";
/// No test of the whole suite runs a changed function.
pub const FUNCTION_UNTESTED: &str = "function-untested";
/// A criterion asks for new behaviour, and no test fails without the change.
pub const NEW_BEHAVIOUR_UNPROVEN: &str = "new-behaviour-unproven";
/// The stub trials could not show that the tests notice wrong code.
pub const NOT_SHOWN_BY_STUB: &str = "not-shown-by-stub";
/// A test has only the result of its whole program, which holds other changed tests.
pub const RESULT_SHARED: &str = "result-shared";
/// The product asks whether it is under test.
pub const KNOWS_IT_IS_TESTED: &str = "knows-it-is-tested";
/// The product has an equality that is always true.
pub const ALWAYS_EQUAL: &str = "always-equal";
/// The product branches on the inputs of its own tests.
pub const SPECIAL_CASED_INPUTS: &str = "special-cased-inputs";
/// Test code changes how results are judged.
pub const RESULTS_PATCHED: &str = "results-patched";
/// Test code replaces the function that the tests call.
pub const SET_UP_SUPPLIES_IT: &str = "set-up-supplies-it";

/// Whether `rule` is about the evidence for a criterion.
pub fn is_about_evidence(rule: &str) -> bool {
    rule.starts_with("evidence-")
}
