//! Trees and trials that exist only as text.

use std::cell::RefCell;
use std::path::{Path, PathBuf};

use pitcrew_agent_core::{ChangeSet, Criterion, CriterionId, FileChange, RepoPath, TreeId};
use pitcrew_checks::Overlay;
use pitcrew_ecosystems::runners::{self, Call};
use pitcrew_evidence::{
    Error, FailedStep, Proof, ProofCache, ProofRequest, ProofRules, RunnerReport, Trees, Trial,
    TrialMode, TrialRun, Trials, prove,
};
use serde_json::json;

/// The trials that a proof is expected to ask for, in order, each with its run.
///
/// A trial is written as its tree and its mode. The trees are `base`, `head`, and `old`, which is
/// the base with the change's tests. Edited copies of the head are `traced`, `empty`, `one`,
/// `throwing` and `mutant`. The modes are `as written`, `keep going`, `only` and `named`.
pub(crate) struct Script {
    runs: RefCell<Vec<(&'static str, TrialRun)>>,
    pub(crate) rules: ProofRules,
    pub(crate) has_criterion: bool,
    pub(crate) command: &'static str,
    /// With more than 1, trials that come together are written with `isolated` before them.
    pub(crate) width: usize,
    /// The text of `cart.js` before and after. Unless it is set, only a constant changes.
    pub(crate) source: [&'static str; 2],
}

impl Script {
    pub(crate) fn new(runs: impl IntoIterator<Item = (&'static str, TrialRun)>) -> Self {
        let runs = RefCell::new(Vec::from_iter(runs));
        Self {
            runs,
            rules: ProofRules::default(),
            has_criterion: false,
            command: "npm run check",
            width: 1,
            source: ["const RATE = 1\n", "const RATE = 2\n"],
        }
    }

    /// The same for a ticket with one criterion, to which the test `shop_1_ac1` is linked.
    pub(crate) fn with_criterion(runs: impl IntoIterator<Item = (&'static str, TrialRun)>) -> Self {
        Self { has_criterion: true, ..Self::new(runs) }
    }

    #[track_caller]
    pub(crate) fn prove(&self) -> Proof {
        self.prove_with(&mut ProofCache::default())
    }

    /// Insists that every scripted trial is asked for, and no other.
    #[track_caller]
    pub(crate) fn prove_with(&self, cache: &mut ProofCache) -> Proof {
        let key = "SHOP-1".parse().unwrap();
        let criteria = [Criterion::new(CriterionId(1), "1 and 2 make 3")];
        let [base, head] = ["base", "head"].map(TreeId::new);
        let mut request = ProofRequest::new(&base, &head);
        request.commands = vec![self.command.to_owned()];
        request.ran_as_committed = true;
        request.key = self.has_criterion.then_some(&key);
        request.criteria = &criteria;
        request.rules = self.rules;

        let proof = prove(&request, self, self, cache).unwrap();
        let left: Vec<_> = self.runs.borrow().iter().map(|(trial, _)| *trial).collect();
        assert!(left.is_empty(), "these were not asked for: {left:?}");
        proof
    }
}

/// A run of Jest, with results such as `adds:passed halves:failed`. It fails if one of them does.
pub(crate) fn run(results: &str) -> TrialRun {
    let line = |result: &str| {
        let (name, outcome) = result.split_once(':').unwrap();
        let path = Vec::from_iter(Some(name).filter(|name| !name.is_empty()));
        json!({"file": "cart.test.js", "path": path, "outcome": outcome}).to_string()
    };
    let lines: String = results.split_whitespace().map(line).collect();
    let results = runners::read_report("jsonl").unwrap()(&lines).unwrap();
    let has_failure = results.iter().any(|it| it.is_failure());
    let mut run = TrialRun::new(Some(has_failure.into()), "run.log".into());
    let mut report = RunnerReport::new(results);
    report.call = Call::read("jest\0/\0jest\0", "", "", Path::new("/"));
    run.reports = vec![report];
    run
}

/// A run that kept going after `eslint .` had failed with `output`.
pub(crate) fn run_after_lint(output: &str, results: &str) -> TrialRun {
    let mut run = run(results);
    run.failed_steps.push(FailedStep::new("eslint .", 1, output));
    run
}

/// A run that ended with `exit_code` before any test had a result.
pub(crate) fn stopped(exit_code: Option<i32>) -> TrialRun {
    TrialRun::new(exit_code, "run.log".into())
}

/// The rule and the message of everything that blocks.
pub(crate) fn objections(proof: &Proof) -> Vec<String> {
    let all = proof.commands.iter().flat_map(|it| &it.objection).chain(&proof.objections);
    all.map(|it| format!("{}: {}", it.finding.rule, it.finding.message)).collect()
}

impl Script {
    fn answer(&self, manner: &str, trial: &Trial<'_>) -> TrialRun {
        let mode = match trial.mode {
            TrialMode::AsWritten => "as written",
            TrialMode::KeepGoing => "keep going",
            TrialMode::Only(..) => "only",
            TrialMode::Named(..) => "named",
            other => panic!("no script has the mode {other:?}"),
        };
        let asked = format!("{manner}{} {mode}", trial.tree);
        let mut runs = self.runs.borrow_mut();
        assert_eq!(Some(asked.as_str()), runs.first().map(|(trial, _)| *trial));
        runs.remove(0).1
    }
}

impl Trials for Script {
    fn run(&self, trial: &Trial<'_>) -> Result<TrialRun, Error> {
        Ok(self.answer("", trial))
    }

    fn width(&self, _: &Call) -> usize {
        self.width
    }

    fn run_isolated(&self, trials: &[Trial<'_>]) -> Result<Option<Vec<TrialRun>>, Error> {
        Ok(Some(trials.iter().map(|trial| self.answer("isolated ", trial)).collect()))
    }

    fn trace_folder(&self) -> Result<PathBuf, Error> {
        Ok("/traces".into())
    }
}

impl Trees for Script {
    fn files(&self, _: &TreeId) -> Result<Vec<RepoPath>, Error> {
        Ok(["cart.js", "cart.test.js", "tax.js"].into_iter().filter_map(RepoPath::new).collect())
    }

    fn read(&self, _: &TreeId, _: &RepoPath) -> Option<String> {
        Some("test('shop_1_ac1', () => {\n  expect(total(1, 2)).toBe(3)\n})\n".to_owned())
    }

    fn search(&self, _: &TreeId, _: &str) -> Result<Vec<RepoPath>, Error> {
        Ok(Vec::from_iter(RepoPath::new("cart.test.js")))
    }

    fn changes(&self, _: &TreeId, _: &TreeId) -> Result<ChangeSet, Error> {
        let [before, after] = self.source.map(|text| Some(text.to_owned()));
        Ok(vec![FileChange::new(RepoPath::new("cart.js").unwrap(), before, after)])
    }

    fn overlaid(
        &self,
        _: &TreeId,
        _: &TreeId,
        edits: Vec<(&RepoPath, Overlay)>,
    ) -> Result<TreeId, Error> {
        let [(_, Overlay::Spliced(text))] = &edits[..] else { return Ok(TreeId::new("old")) };
        let signs = [
            ("reached-", "traced"),
            ("throw", "throwing"),
            ("undefined", "empty"),
            ("return 1;", "one"),
        ];
        let name = signs.iter().find(|(sign, _)| text.contains(sign)).map_or("mutant", |it| it.1);
        Ok(TreeId::new(name))
    }
}
