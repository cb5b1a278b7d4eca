//! Proves a change to a project that is held in memory, with no git and no sandbox.
//!
//! Run it with `cargo run -p pitcrew-evidence --example embed_evidence`. It needs `sh`.
#![allow(clippy::print_stdout)]

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::PathBuf;
use std::process::Command;

use pitcrew_agent_core::{ChangeSet, Criterion, CriterionId, FileChange, RepoPath, TreeId};
use pitcrew_ecosystems::reports;
use pitcrew_evidence::{
    Error, Evidence, Overlay, ProofCache, ProofRequest, RunnerReport, State, Trees, Trial,
    TrialRun, Trials, prove,
};

/// One test, which is linked to the criterion by its name, and reports in JUnit XML.
const TEST: &str = r#". ./cart.sh
[ "$(total 1 2)" = 3 ] || failure='<failure/>'
echo "<testsuite><testcase name='SHOP-1 AC1 adds'>$failure</testcase></testsuite>"
[ -z "$failure" ]
"#;

type Files = BTreeMap<RepoPath, String>;

/// Every version of the project, by the hash of its content.
#[derive(Default)]
struct MemoryTrees(RefCell<BTreeMap<TreeId, Files>>);

/// Runs each trial in a new folder. Nothing confines it, so this suits only code that you trust.
struct ShellTrials<'a> {
    trees: &'a MemoryTrees,
    folder: PathBuf,
}

fn main() -> Result<(), Error> {
    let trees = MemoryTrees::default();
    let base = trees.add(files(&[("cart.sh", "total() { echo $1; }\n")]));
    let head = trees
        .add(files(&[("cart.sh", "total() { echo $(($1 + $2)); }\n"), ("tests/cart.sh", TEST)]));
    let folder = tempfile::tempdir()?;
    let trials = ShellTrials { trees: &trees, folder: folder.path().to_owned() };

    let key = "SHOP-1".parse()?;
    let criteria = [Criterion::new(CriterionId(1), "1 and 2 make 3")];
    let mut request = ProofRequest::new(&base, &head);
    request.commands = vec!["sh tests/cart.sh".to_owned()];
    request.key = Some(&key);
    request.criteria = &criteria;

    let proof = prove(&request, &trees, &trials, &mut ProofCache::default())?;
    println!("{}", Evidence::table(&proof.table));
    assert_eq!(proof.table[0].state, State::Proven);
    Ok(())
}

fn files(texts: &[(&str, &str)]) -> Files {
    texts.iter().filter_map(|&(path, text)| Some((RepoPath::new(path)?, text.to_owned()))).collect()
}

impl MemoryTrees {
    fn add(&self, files: Files) -> TreeId {
        let mut hasher = DefaultHasher::new();
        files.hash(&mut hasher);
        let id = TreeId::new(format!("{:016x}", hasher.finish()));
        self.0.borrow_mut().insert(id.clone(), files);
        id
    }

    fn get(&self, tree: &TreeId) -> Files {
        self.0.borrow()[tree].clone()
    }
}

impl Trees for MemoryTrees {
    fn files(&self, tree: &TreeId) -> Result<Vec<RepoPath>, Error> {
        Ok(self.get(tree).into_keys().collect())
    }

    fn read(&self, tree: &TreeId, file: &RepoPath) -> Option<String> {
        self.get(tree).remove(file)
    }

    fn search(&self, tree: &TreeId, word: &str) -> Result<Vec<RepoPath>, Error> {
        let mut files = self.get(tree);
        files.retain(|_, text| text.to_lowercase().contains(&word.to_lowercase()));
        Ok(files.into_keys().collect())
    }

    fn changes(&self, base: &TreeId, head: &TreeId) -> Result<ChangeSet, Error> {
        let [before, after] = [base, head].map(|tree| self.get(tree));
        let paths: BTreeSet<_> = before.keys().chain(after.keys()).collect();
        let changed = paths.into_iter().filter(|path| before.get(path) != after.get(path));
        let change = |path: &RepoPath| {
            FileChange::new(path.clone(), before.get(path).cloned(), after.get(path).cloned())
        };
        Ok(changed.map(change).collect())
    }

    fn overlaid(
        &self,
        base: &TreeId,
        head: &TreeId,
        overlay: Vec<(&RepoPath, Overlay)>,
    ) -> Result<TreeId, Error> {
        let mut files = self.get(base);
        for (path, overlay) in overlay {
            let text = match overlay {
                Overlay::Spliced(text) => Some(text),
                _ => self.read(head, path),
            };
            files.remove(path);
            files.extend(text.map(|text| (path.clone(), text)));
        }
        Ok(self.add(files))
    }
}

impl Trials for ShellTrials<'_> {
    /// The reports name no runner, so every trial is for the whole command.
    fn run(&self, trial: &Trial<'_>) -> Result<TrialRun, Error> {
        let copy = tempfile::tempdir_in(&self.folder)?;
        for (path, text) in self.trees.get(trial.tree) {
            fs::create_dir_all(copy.path().join(path.folder()))?;
            fs::write(copy.path().join(path), text)?;
        }
        let output = Command::new("sh").args(["-c", trial.command]).current_dir(&copy).output()?;
        let log = self.folder.join(format!("{}.log", trial.tree));
        fs::write(&log, [output.stdout.as_slice(), &output.stderr].concat())?;

        let mut run = TrialRun::new(output.status.code(), log);
        let results = reports::junit(&String::from_utf8_lossy(&output.stdout));
        run.reports.extend(results.map(RunnerReport::new));
        Ok(run)
    }

    fn trace_folder(&self) -> Result<PathBuf, Error> {
        Ok(self.folder.clone())
    }
}
