//! Runs several trials side by side in one copy.
//!
//! The copy holds the tree of the first trial. Each run sees it through a layer of its own, which
//! starts with the files in which its tree differs, and takes all that it writes. Each has a network
//! of its own too. So no run can disturb another, and none needs an install.

use std::fs;
use std::path::{Path, PathBuf};

use pitcrew_ecosystems::Files;
use pitcrew_evidence::{Probe, Trial, TrialRun};
use pitcrew_sandbox::{Isolation, remove_folder};

use super::copy::{Copier, PreparedFolder};
use super::one_run::{access_for, finish, unreadable};
use crate::error::Error;

/// Gives nothing if one copy cannot serve all `trials`. `traces` is the folder that traced code writes to.
pub(super) fn run(
    copier: &Copier<'_>,
    traces: PathBuf,
    trials: &[Trial<'_>],
) -> Result<Option<Vec<TrialRun>>, Error> {
    let layers = copier.host.scratch()?.join("layers");
    remove_folder(&layers)?;
    let runs = run_in(copier, traces, trials, &layers);
    remove_folder(&layers)?;
    runs
}

fn run_in(
    copier: &Copier<'_>,
    traces: PathBuf,
    trials: &[Trial<'_>],
    layers: &Path,
) -> Result<Option<Vec<TrialRun>>, Error> {
    let snapshots = copier.snapshots;
    let Some(first) = trials.first() else { return Ok(None) };
    fs::create_dir_all(&traces).map_err(pitcrew_sandbox::Error::Run)?;

    let mut isolations = Vec::new();
    let mut trees = Vec::new();
    for (number, trial) in trials.iter().enumerate() {
        let isolation = Isolation::new(layers.join(number.to_string()), traces.clone());
        if !copier.has_same_manifests(first.tree, trial.tree)?
            || !snapshots.write_differences(first.tree, trial.tree, &isolation.changed_files())?
        {
            return Ok(None);
        }
        isolations.push(isolation);
        trees.push((snapshots.files(trial.tree)?, |path: &str| snapshots.read(trial.tree, path)));
    }
    let files = Vec::from_iter(trees.iter().map(|(paths, read)| Files::new(paths, read)));
    let is_set_up = copier.host.set_up()?.is_none();
    let PreparedFolder { folder, mut access, obstacle: None } =
        copier.prepare(first, &files[0], is_set_up)?
    else {
        return Ok(None);
    };
    // What is installed has no layer.
    access.readable.append(&mut access.writable);

    let mut probes = Vec::new();
    let mut lines = Vec::new();
    for ((trial, files), isolation) in trials.iter().zip(files).zip(isolations) {
        let probe = Probe::new(isolation.reports(), trial, &folder.path, files)?;
        let mut access = access_for(trial, &probe, &folder, files.paths(), access.clone());
        access.isolation = Some(isolation);
        lines.push((probe.line(), access));
        probes.push(probe);
    }
    let outputs = copier.host.run_together(lines, &folder)?;
    let runs = probes.into_iter().zip(&outputs).map(|(probe, (ran, log))| {
        let (mut run, report) = finish(probe, ran, log);
        run.obstacle = run.obstacle.or(report.map(|it| unreadable(&it)));
        run
    });
    Ok(Some(runs.collect()))
}
