//! Trying to break the binary. Every choice follows from the seed, though the moment of a kill cannot.

mod crowd;
mod endurance;
mod faults;
mod fuzz;
mod growth;
mod kills;
mod limits;
mod oddities;
mod processes;
mod saved;
mod secrets;
mod sequences;
mod shop;

use std::os::unix::fs::PermissionsExt;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Instant;
use std::{env, fs};

use anyhow::{Context, Result, ensure};
use clap::{Args, ValueEnum};
use fastrand::Rng;

use crate::workspace;

const NOBODY: u32 = 65534;

#[derive(Args)]
pub(crate) struct Options {
    /// Only these
    parts: Vec<Part>,
    /// A small share of each, on the debug build
    #[arg(long)]
    short: bool,
    #[arg(long, default_value_t = 1)]
    seed: u64,
    /// The binary, once the surroundings are made
    #[arg(long, hide = true)]
    inside: Option<PathBuf>,
}

#[derive(Clone, Copy, Debug, PartialEq, ValueEnum)]
enum Part {
    /// Eight servers on one project
    Crowd,
    /// SIGKILL at random moments
    Kills,
    /// A disk that fills up
    Disk,
    /// Folders that cannot be written
    ReadOnly,
    /// Lock files that git has left behind
    Locks,
    /// One server for a long time
    Endurance,
    /// Our parsers, on mangled input
    Fuzz,
    /// Files as people really save them
    Saved,
    /// Unusual repositories
    Oddities,
    /// Input past each stated limit
    Limits,
    /// Ten times the input
    Growth,
    /// Planted tokens
    Secrets,
    /// Random sequences of edits, base commits, syncs, repairs and clean-ups
    Sequences,
}

/// What a part works with. It gives a line on what it has seen hold.
struct Trial {
    pitcrew: PathBuf,
    rng: Rng,
    is_short: bool,
}

impl Trial {
    fn count(&self, full: usize, short: usize) -> usize {
        if self.is_short { short } else { full }
    }
}

pub(crate) fn run(options: Options) -> Result<()> {
    let parts = if options.parts.is_empty() { Part::value_variants() } else { &options.parts };
    if let Some(pitcrew) = options.inside {
        let (started, part) = (Instant::now(), parts[0]);
        let mut trial =
            Trial { pitcrew, rng: Rng::with_seed(options.seed), is_short: options.short };
        let held = part
            .run(&mut trial)
            .with_context(|| format!("{part:?}, with the seed {}", options.seed))?;
        println!("{part:?} ({:.0?}): {held}", started.elapsed());
        return Ok(());
    }

    // An ordinary user may not reach the build folder.
    let stage = tempfile::tempdir()?;
    fs::set_permissions(stage.path(), fs::Permissions::from_mode(0o755))?;
    let [xtask, pitcrew] = ["xtask", "pitcrew"].map(|name| stage.path().join(name));
    fs::copy(if options.short { workspace::debug()? } else { workspace::release()? }, &pitcrew)?;
    fs::copy(env::current_exe()?, &xtask)?;

    let mut broken = Vec::new();
    for part in parts {
        let mut command = part.surroundings(&xtask, stage.path())?;
        command
            .current_dir(stage.path())
            .arg("stress")
            .args(part.to_possible_value().map(|it| it.get_name().to_owned()));
        command.arg(format!("--seed={}", options.seed)).args(options.short.then_some("--short"));
        if !command.arg("--inside").arg(&pitcrew).status()?.success() {
            broken.push(part);
        }
    }
    ensure!(broken.is_empty(), "these did not hold: {broken:?}");
    Ok(())
}

impl Part {
    fn run(self, trial: &mut Trial) -> Result<String> {
        match self {
            Self::Crowd => crowd::run(trial),
            Self::Kills => kills::run(trial),
            Self::Disk => faults::full_disk(trial),
            Self::ReadOnly => faults::read_only(trial),
            Self::Locks => faults::stale_locks(trial),
            Self::Endurance => endurance::run(trial),
            Self::Fuzz => fuzz::run(trial),
            Self::Saved => saved::run(trial),
            Self::Oddities => oddities::run(trial),
            Self::Limits => limits::run(trial),
            Self::Growth => growth::run(trial),
            Self::Secrets => secrets::run(trial),
            Self::Sequences => sequences::run(trial),
        }
    }

    /// The disk is a small one of its own, in a mount namespace. All else runs as an ordinary user.
    fn surroundings(self, xtask: &Path, stage: &Path) -> Result<Command> {
        if self == Self::Disk {
            let (disk, mut command) = (stage.join("disk"), Command::new("unshare"));
            fs::create_dir_all(&disk)?;
            let mount = r#"mount -t tmpfs -o size=48m small "$TMPDIR" && exec "$@""#;
            command
                .args(["--map-root-user", "--mount", "sh", "-c", mount, "sh"])
                .arg(xtask)
                .env("TMPDIR", disk);
            return Ok(command);
        }
        let mut command = Command::new(xtask);
        if rustix::process::geteuid().is_root() {
            command.uid(NOBODY).gid(NOBODY);
        }
        Ok(command)
    }
}
