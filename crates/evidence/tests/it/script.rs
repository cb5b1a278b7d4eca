//! Trees and trials that exist only as text.

use std::cell::RefCell;
use std::path::{Path, PathBuf};

use pitcrew_agent_core::{ChangeSet, Criterion, CriterionId, FileChange, RepoPath};
use pitcrew_checks::Overlay;
use pitcrew_ecosystems::runners::{self, Call};
use pitcrew_evidence::{
    Cache, Error, FailedStep, Mode, Proof, Report, Request, Rules, Run, Trees, Trial, Trials, prove,
};
use serde_json::json;

/// The trials that a proof is expected to ask for, in order, each with its run.
///
/// A trial is written as its tree and its mode. The trees are `base`, `head`, and `old`, which is the
/// base with the change's tests. Edited copies of the head are `traced`, `empty`, `one`, `throwing`
/// and `mutant`. The modes are `as written`, `keep going`, `only` and `named`.
pub(crate) struct Script {
    runs: RefCell<Vec<(&'static str, Run)>>,
    pub(crate) rules: Rules,
    pub(crate) has_criterion: bool,
    /// The text of `cart.js` before and after. Unless it is set, only a constant changes.
    pub(crate) source: [&'static str; 2],
}

impl Script {
    pub(crate) fn new(runs: impl IntoIterator<Item = (&'static str, Run)>) -> Self {
        let runs = RefCell::new(Vec::from_iter(runs));
        Self {
            runs,
            rules: Rules::default(),
            has_criterion: false,
            source: ["const RATE = 1\n", "const RATE = 2\n"],
        }
    }

    /// The same for a ticket with one criterion, to which the test `shop_1_ac1` is linked.
    pub(crate) fn with_criterion(runs: impl IntoIterator<Item = (&'static str, Run)>) -> Self {
        Self { has_criterion: true, ..Self::new(runs) }
    }

    #[track_caller]
    pub(crate) fn prove(&self) -> Proof {
        self.prove_with(&mut Cache::default())
    }

    /// Insists that every scripted trial is asked for, and no other.
    #[track_caller]
    pub(crate) fn prove_with(&self, cache: &mut Cache) -> Proof {
        let key = "SHOP-1".parse().unwrap();
        let criteria = [Criterion::new(CriterionId(1), "1 and 2 make 3")];
        let mut request = Request::default();
        request.base = "base";
        request.head = "head";
        request.commands = vec!["npm run check".to_owned()];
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
pub(crate) fn run(results: &str) -> Run {
    let line = |result: &str| {
        let (name, outcome) = result.split_once(':').unwrap();
        let path = Vec::from_iter(Some(name).filter(|name| !name.is_empty()));
        json!({"file": "cart.test.js", "path": path, "outcome": outcome}).to_string()
    };
    let lines: String = results.split_whitespace().map(line).collect();
    let results = runners::read_report("jsonl").unwrap()(&lines).unwrap();
    let has_failure = results.iter().any(|it| it.is_failure());
    let mut run = Run::new(Some(has_failure.into()), "run.log".into());
    run.reports =
        vec![Report { call: Call::read("jest\0/\0jest\0", "", "", Path::new("/")), results }];
    run
}

/// A run that kept going after `eslint .` had failed with `output`.
pub(crate) fn run_after_lint(output: &str, results: &str) -> Run {
    let mut step = FailedStep::default();
    step.line = "eslint .".to_owned();
    step.exit_code = 1;
    step.output = output.to_owned();
    let mut run = run(results);
    run.failed_steps.push(step);
    run
}

/// A run that ended with `exit_code` before any test had a result.
pub(crate) fn stopped(exit_code: Option<i32>) -> Run {
    Run::new(exit_code, "run.log".into())
}

/// The rule and the message of everything that blocks.
pub(crate) fn objections(proof: &Proof) -> Vec<String> {
    let all = proof.commands.iter().flat_map(|it| &it.objection).chain(&proof.objections);
    all.map(|it| format!("{}: {}", it.finding.rule, it.finding.message)).collect()
}

impl Trials for Script {
    fn run(&self, trial: &Trial<'_>) -> Result<Run, Error> {
        let mode = match trial.mode {
            Mode::AsWritten => "as written",
            Mode::KeepGoing => "keep going",
            Mode::Only(..) => "only",
            Mode::Named(..) => "named",
        };
        let asked = format!("{} {mode}", trial.tree);
        let mut runs = self.runs.borrow_mut();
        assert_eq!(Some(asked.as_str()), runs.first().map(|(trial, _)| *trial));
        Ok(runs.remove(0).1)
    }

    fn trace_folder(&self) -> Result<PathBuf, Error> {
        Ok("/traces".into())
    }
}

impl Trees for Script {
    fn files(&self, _: &str) -> Result<Vec<RepoPath>, Error> {
        Ok(["cart.js", "cart.test.js", "tax.js"].into_iter().filter_map(RepoPath::new).collect())
    }

    fn read(&self, _: &str, _: &RepoPath) -> Option<String> {
        Some("test('shop_1_ac1', () => {\n  expect(total(1, 2)).toBe(3)\n})\n".to_owned())
    }

    fn search(&self, _: &str, _: &str) -> Result<Vec<RepoPath>, Error> {
        Ok(Vec::from_iter(RepoPath::new("cart.test.js")))
    }

    fn changes(&self, _: &str, _: &str) -> Result<ChangeSet, Error> {
        let [before, after] = self.source.map(|text| Some(text.to_owned()));
        Ok(vec![FileChange::new(RepoPath::new("cart.js").unwrap(), before, after)])
    }

    fn overlaid(
        &self,
        _: &str,
        _: &str,
        edits: Vec<(&RepoPath, Overlay)>,
    ) -> Result<String, Error> {
        let [(_, Overlay::Spliced(text))] = &edits[..] else { return Ok("old".to_owned()) };
        let signs = [
            ("reached-", "traced"),
            ("throw", "throwing"),
            ("undefined", "empty"),
            ("return 1;", "one"),
        ];
        let name = signs.iter().find(|(sign, _)| text.contains(sign)).map_or("mutant", |it| it.1);
        Ok(name.to_owned())
    }
}
