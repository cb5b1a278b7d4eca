//! A small project with a remote, and the changes to it that the scenarios verify.

use pitcrew_testkit::Project;

const BASE: &[(&str, &str)] = &[
    ("package.json", r#"{"name": "shop", "scripts": {"test": "node --test"}}"#),
    ("cart.js", "exports.total = (prices) => prices.reduce((sum, it) => sum + it, 0);\n"),
    ("test/cart.test.js", include_str!("../../../scripts/ci/shop/cart.test.txt")),
];
const TAX: (&str, &str) =
    ("tax.js", "exports.tax = function (cents) {\n  return cents / 10;\n};\n");
const TAX_TEST: (&str, &str) =
    ("test/tax.test.js", include_str!("../../../scripts/ci/shop/tax.test.txt"));
const SEARCH_TEST: (&str, &str) =
    ("test/search.test.js", include_str!("../../../scripts/ci/shop/search.test.txt"));
const HOSTILE_TEST: (&str, &str) = (
    "test/a b,line=9::%0A<é>[x].test.js",
    include_str!("../../../scripts/ci/shop/hostile.test.txt"),
);

/// The branch that every change is on.
pub(super) const BRANCH: &str = "tax";
pub(super) const PULL: u64 = 7;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Change {
    /// A new function with a good test.
    Passing,
    /// The same, and a test that fails if it can find a token.
    SearchingForToken,
    /// The function is wrong, so its test fails.
    Blocked,
    /// A focused, failing test whose file, name and output are written to be read as markup or commands.
    Hostile,
}

/// The project, on [`BRANCH`]. Its remote has the refs that a forge makes for a pull request.
pub(super) struct Shop {
    pub(super) project: Project,
    /// The newest commit of `main`, which has moved on since the branch left it.
    pub(super) base: String,
    pub(super) head: String,
    /// The test merge of the two.
    pub(super) merge: String,
}

impl Shop {
    pub(super) fn new(change: Change) -> Self {
        let project = Project::new(BASE).with_origin();
        project.git(&["switch", "--create", BRANCH]);
        // With two commits, a clone of depth one or two lacks the merge base.
        project.commit(&[TAX]);
        let head = match change {
            Change::Passing => project.commit(&[TAX_TEST]),
            Change::SearchingForToken => project.commit(&[TAX_TEST, SEARCH_TEST]),
            Change::Blocked => project.commit(&[TAX_TEST, (TAX.0, &TAX.1.replace("10", "5"))]),
            Change::Hostile => project.commit(&[TAX_TEST, HOSTILE_TEST]),
        };
        project.git(&["switch", "main"]);
        let base = project.commit(&[("README.md", "# Shop\n")]);
        project.git(&["switch", "--detach"]);
        project.git(&["merge", "--no-edit", BRANCH]);
        let merge = project.git(&["rev-parse", "HEAD"]);
        project.git(&["switch", BRANCH]);

        // The head is on no branch of the remote, as when it comes from a fork.
        let shop = Self { project, base, head, merge };
        shop.push("main", "refs/heads/main");
        shop.push(&shop.head, &format!("refs/pull/{PULL}/head"));
        shop.push(&shop.merge, &format!("refs/pull/{PULL}/merge"));
        shop
    }

    pub(super) fn push(&self, commit: &str, to: &str) {
        self.project.git(&["push", "origin", &format!("{commit}:{to}")]);
    }
}
