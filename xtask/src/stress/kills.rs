//! Every store opens whole after a kill, and the same call then finishes the job.

use std::process::Stdio;
use std::time::Instant;
use std::{fs, thread};

use anyhow::{Context, Result};

use super::shop::{STAGES, Shop};
use super::{Trial, processes};

pub(super) fn run(trial: &mut Trial) -> Result<String> {
    // Enough files for git to be caught half-way.
    let names = Vec::from_iter((0..300).map(|n| format!("docs/{}/{n}.txt", n % 20)));
    let shop =
        Shop::new(trial, &Vec::from_iter(names.iter().map(|it| (it.as_str(), it.as_str()))))?;
    let mut usual = Vec::new();
    for stage in STAGES {
        stage.prepare(&shop, "SHOP-1")?;
        let (started, said) = (Instant::now(), shop.say(&stage.arguments("SHOP-1"))?);
        usual.push(started.elapsed());
        stage.finish(&shop, "SHOP-1", said)?;
    }

    let (mut kills, mut trees, mut locks) = (0, 0, 0);
    for key in (2..).map(|number| format!("SHOP-{number}")) {
        for (stage, usual) in STAGES.into_iter().zip(&usual) {
            stage.prepare(&shop, &key)?;
            let arguments = stage.arguments(&key);
            let mut call =
                shop.command(&arguments).stdout(Stdio::null()).stderr(Stdio::null()).spawn()?;
            let (moment, is_tree) = (usual.mul_f64(trial.rng.f64()), trial.rng.bool());
            thread::sleep(moment);
            if is_tree {
                processes::kill_tree(call.id())
            } else {
                call.kill()?
            }
            let has_landed = call.wait()?.code().is_none();
            (kills, trees) =
                (kills + usize::from(has_landed), trees + usize::from(has_landed && is_tree));

            let mut recover = || {
                shop.ensure_whole()?;
                let mut said = shop.say(&arguments)?;
                // Nobody can tell the lock of a killed git from that of a live one, so it is for a person to delete.
                while let Some(lock) = named_lock(&said.text).filter(|_| is_tree) {
                    fs::remove_file(lock)?;
                    (locks, said) = (locks + 1, shop.say(&arguments)?);
                }
                stage.finish(&shop, &key, said)
            };
            recover().with_context(|| {
                format!("after a kill of {stage:?} at {moment:?}, with its children: {is_tree}")
            })?;
        }
        if kills >= trial.count(500, 25) {
            break;
        }
    }
    Ok(format!(
        "{kills} kills, {trees} of them with all children; {locks} left a lock of git's that the next call named"
    ))
}

fn named_lock(said: &str) -> Option<&str> {
    said.split_once("delete ")?
        .1
        .split(' ')
        .next()
        .filter(|it| it.contains("/.git/") && it.ends_with(".lock"))
}
