//! Speed as a ratio to a peer in the same run, since machines differ.

mod agents;
mod check;
mod evidence;
mod guard;
mod hook;
mod report;
mod review;
mod scope;
pub(crate) mod signatures;
mod skeletons;
mod startup;
#[cfg(unix)]
mod stubs;
mod sync;
#[cfg(unix)]
mod verdict;
#[cfg(unix)]
mod verify;

use std::io::{self, Write};
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use clap::ValueEnum;
use wait4::Wait4;

use crate::workspace;

const ROUNDS: usize = 15;

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub(crate) enum Bench {
    /// From spawn to `tools/list`, beside Matrix Builder's server
    Startup,
    /// `check-command`, beside cc-safety-net
    Guard,
    /// An editor's hook, in and outside a ticket, beside cc-safety-net
    Hook,
    /// `report` over 100,000 events, beside 10,000; and with a long diff, beside `git diff`
    Report,
    /// The static part of `check`, beside `git status`
    Check,
    /// A first and a repeated check with evidence, beside the tests alone
    Evidence,
    /// The stub trials of three real fixes, beside mutmut, Stryker and cargo-mutants
    #[cfg(unix)]
    Stubs,
    /// `verify` on two real changes, beside one run of each suite
    #[cfg(unix)]
    Verify,
    /// Checks and tickets on three real projects, beside one run of their commands
    #[cfg(unix)]
    Verdict,
    /// `sync` on 80,000 files, beside the bare git commands
    Sync,
    /// `scope` and `do` on sympy, beside `rg` and `git worktree add`, and at ten times the files
    Scope,
    /// The size and speed of `distill`, beside ast-grep and repomix
    Skeletons,
    /// `review` against slow stand-ins, beside its longest chain of requests
    Review,
    /// Start-up with 400 agents, one agent's call, and 50 HTTP clients
    Agents,
}

/// One run of one program.
#[derive(Clone, Copy)]
struct Sample {
    took: Duration,
    peak_mib: f64,
}

struct Target {
    /// With none, the ratio is only measured.
    times_faster: Option<f64>,
    peak_mib: f64,
}

pub(crate) fn run(only: Option<Bench>) -> Result<()> {
    let pitcrew = workspace::release()?;
    let chosen = Bench::value_variants().iter().filter(|bench| only.is_none_or(|it| it == **bench));
    let met = chosen.map(|bench| bench.measure(&pitcrew)).collect::<Result<Vec<bool>>>()?;
    ensure!(!met.contains(&false), "a target was missed");
    Ok(())
}

impl Bench {
    fn measure(self, pitcrew: &Path) -> Result<bool> {
        match self {
            Self::Startup => startup::measure(pitcrew),
            Self::Guard => guard::measure(pitcrew),
            Self::Hook => hook::measure(pitcrew),
            Self::Report => report::measure(pitcrew),
            Self::Check => check::measure(pitcrew),
            Self::Review => review::measure(pitcrew),
            Self::Agents => agents::measure(pitcrew),
            Self::Scope => scope::measure(pitcrew),
            Self::Evidence => evidence::measure(pitcrew),
            #[cfg(unix)]
            Self::Stubs => stubs::measure(pitcrew),
            #[cfg(unix)]
            Self::Verify => verify::measure(pitcrew),
            #[cfg(unix)]
            Self::Verdict => verdict::measure(pitcrew),
            Self::Sync => sync::measure(pitcrew),
            Self::Skeletons => skeletons::measure(pitcrew),
        }
    }
}

/// Of a process that is still running.
pub(crate) fn peak_mib(pid: u32) -> Result<f64> {
    let status = std::fs::read_to_string(format!("/proc/{pid}/status"))?;
    let peak = status.lines().find_map(|line| line.strip_prefix("VmHWM:")?.strip_suffix("kB"));
    Ok(peak.context("the system reports no peak memory")?.trim().parse::<f64>()? / 1024.0)
}

/// Waits for `child`, and gives its own peak memory too. The peak that the system reports at the end
/// would include its children, such as a compiler.
#[cfg(unix)]
pub(crate) fn peak_until_exit(
    child: &mut std::process::Child,
) -> Result<(std::process::ExitStatus, f64)> {
    let mut peak = 0.0_f64;
    loop {
        peak = peak.max(peak_mib(child.id()).unwrap_or_default());
        match child.try_wait()? {
            Some(status) => return Ok((status, peak)),
            None => std::thread::sleep(Duration::from_millis(20)),
        }
    }
}

/// From spawn to exit, of a command that must print `wanted`.
fn whole_process(command: &mut Command, input: &str, wanted: &str) -> Result<Sample> {
    // This makes it a real fork. A child that borrows our memory until it starts inherits our peak.
    #[cfg(target_os = "linux")]
    std::os::unix::process::CommandExt::gid(command, rustix::process::getgid().as_raw());
    let started = Instant::now();
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
    child.stdin.take().map(|mut stdin| stdin.write_all(input.as_bytes())).transpose()?;
    let printed = child.stdout.take().map(io::read_to_string).transpose()?.unwrap_or_default();
    let peak = child.wait4()?.rusage.maxrss;
    let took = started.elapsed();
    ensure!(printed.contains(wanted), "{command:?} printed {printed:?}");
    Ok(Sample { took, peak_mib: peak as f64 / f64::from(1 << 20) })
}

/// Runs `round`, which samples pitcrew and then the peer, once to warm up and then in earnest.
fn compare(
    title: &str,
    target: Target,
    mut round: impl FnMut() -> Result<[Sample; 2]>,
) -> Result<bool> {
    round()?;
    let rounds = (0..ROUNDS).map(|_| round()).collect::<Result<Vec<_>>>()?;
    let [ours, theirs] = [0, 1].map(|side| {
        let mut samples: Vec<Sample> = rounds.iter().map(|round| round[side]).collect();
        samples.sort_by_key(|sample| sample.took);
        let peak_mib = samples.iter().map(|sample| sample.peak_mib).fold(0.0, f64::max);
        Sample { took: samples[ROUNDS / 2].took, peak_mib }
    });
    let ratio = theirs.took.div_duration_f64(ours.took);
    let met =
        target.times_faster.is_none_or(|least| ratio >= least) && ours.peak_mib < target.peak_mib;
    println!("{title}, median of {ROUNDS}");
    println!("  pitcrew {:>9.1?} {:>6.1} MiB", ours.took, ours.peak_mib);
    println!("  peer    {:>9.1?} {:>6.1} MiB", theirs.took, theirs.peak_mib);
    let in_words = |ratio: f64| match ratio < 1.0 {
        true => format!("{:.2} times as long", ratio.recip()),
        false => format!("{ratio:.2} times faster"),
    };
    let memory = target.peak_mib.is_finite().then(|| format!("under {} MiB", target.peak_mib));
    let wanted = Vec::from_iter(target.times_faster.map(in_words).into_iter().chain(memory));
    match &wanted[..] {
        [] => println!("  {}", in_words(ratio)),
        _ => println!(
            "  {}; the target ({}) is {}",
            in_words(ratio),
            wanted.join(", "),
            if met { "met" } else { "MISSED" }
        ),
    }
    Ok(met)
}
