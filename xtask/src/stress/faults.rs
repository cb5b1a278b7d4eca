//! A call that meets a fault says so and spoils nothing. Once it is gone, the same call finishes the job.

use std::collections::BTreeSet;
use std::fs::{self, File, Permissions};
use std::io;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use fastrand::Rng;
use pitcrew_testkit::files_under;

use super::Trial;
use super::shop::{STAGES, Shop, write};

const PAGE: u64 = 4096;

struct Fault {
    what: String,
    /// A call that fails says one of these, in lower case.
    causes: Vec<String>,
    lift: Box<dyn FnOnce() -> io::Result<()>>,
}

pub(super) fn full_disk(trial: &mut Trial) -> Result<String> {
    meet(trial, trial.count(40, 4), |shop, _, rng| {
        let (path, room) = (shop.project.beside("ballast"), rng.u64(0..24) * PAGE);
        let mut ballast = File::create(&path)?;
        let end = io::copy(&mut io::repeat(0), &mut ballast).map_err(|it| it.kind());
        ensure!(end == Err(io::ErrorKind::StorageFull), "the disk gave {end:?}");
        ballast.set_len(ballast.metadata()?.len() - room)?;
        let causes = vec!["space".to_owned()];
        Ok(Fault {
            what: format!("{room} bytes free"),
            causes,
            lift: Box::new(|| fs::remove_file(path)),
        })
    })
}

pub(super) fn read_only(trial: &mut Trial) -> Result<String> {
    meet(trial, trial.count(40, 4), |shop, key, rng| {
        let within = [".git", ".git/objects", ".git/refs", ".git/worktrees", ".git/pitcrew", ""];
        let others =
            [shop.home(), shop.sandbox(key), shop.project.beside("tmp"), shop.project.beside("")];
        let tops = within
            .map(|it| shop.checkout.join(it))
            .into_iter()
            .chain(others)
            .filter(|it| it.exists());
        let top = rng.choice(Vec::from_iter(tops)).context("the project is gone")?;
        let mut folders = BTreeSet::from([top.clone()]);
        for file in files_under(&top) {
            folders
                .extend(file.ancestors().skip(1).take_while(|it| *it != top).map(Path::to_owned));
        }
        let set = move |mode| {
            let mut present = folders.iter().filter(|it| it.exists());
            present.try_for_each(|it| fs::set_permissions(it, Permissions::from_mode(mode)))
        };
        set(0o555)?;
        let causes = vec!["permission".to_owned()];
        Ok(Fault {
            what: format!("{} read-only", top.display()),
            causes,
            lift: Box::new(move || set(0o755)),
        })
    })
}

pub(super) fn stale_locks(trial: &mut Trial) -> Result<String> {
    meet(trial, trial.count(20, 2), |shop, key, rng| {
        let own = format!("worktrees/sandbox-{key}");
        let names = ["index", "HEAD", "config", "packed-refs", "refs/remotes/origin/main"]
            .map(str::to_owned);
        let names = names.into_iter().chain([
            format!("refs/heads/feature/{key}"),
            format!("{own}/index"),
            format!("{own}/HEAD"),
        ]);
        let locks = names.map(|name| shop.checkout.join(format!(".git/{name}.lock")));
        let locks: Vec<PathBuf> =
            locks.filter(|it| it.with_file_name("").exists() && rng.bool()).collect();
        locks.iter().try_for_each(|lock| write(lock, ""))?;
        Ok(Fault {
            what: format!("{locks:?}"),
            causes: locks.iter().map(|it| it.to_string_lossy().to_lowercase()).collect(),
            lift: Box::new(move || {
                locks.iter().filter(|it| it.exists()).try_for_each(fs::remove_file)
            }),
        })
    })
}

fn meet(
    trial: &mut Trial,
    tickets: usize,
    inflict: impl Fn(&Shop, &str, &mut Rng) -> Result<Fault>,
) -> Result<String> {
    let (shop, mut stopped) = (Shop::new(trial, &[])?, 0);
    for key in (1..=tickets).map(|number| format!("SHOP-{number}")) {
        for stage in STAGES {
            stage.prepare(&shop, &key)?;
            let Fault { what, causes, lift } = inflict(&shop, &key, &mut trial.rng)?;
            let said = shop.say(&stage.arguments(&key))?;
            lift()?;
            let recover = || {
                let is_named = causes.iter().any(|cause| said.text.to_lowercase().contains(cause));
                ensure!(
                    said.code == Some(0) || matches!(said.code, Some(1 | 3)) && is_named,
                    "that names no cause"
                );
                shop.ensure_whole()?;
                if said.code == Some(0) {
                    stage.finish(&shop, &key, said.clone())?;
                }
                stage.finish(&shop, &key, shop.say(&stage.arguments(&key))?)
            };
            recover().with_context(|| format!("with {what}, {stage:?} gave {said:?}"))?;
            stopped += usize::from(said.code != Some(0));
        }
    }
    ensure!(stopped > 0, "no call met the fault");
    Ok(format!(
        "{stopped} of {} calls were stopped, said why, and finished afterwards",
        tickets * STAGES.len()
    ))
}
