//! Random sequences of what happens to a ticket, in which every piece of advice is followed.
//!
//! Each line that the user or a colleague writes is a word that occurs nowhere else. After every
//! step, each of the user's words must be in the sandbox, in the trash or in git. At the end the
//! ticket is merged, and the base must have every word of the colleague's that nobody chose to remove.

mod advice;
mod steps;

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use fastrand::Rng;
use pitcrew_testkit::files_under;
use rayon::prelude::*;

use super::Trial;
use super::shop::{Said, Shop, write};

const KEY: &str = "SHOP-1";
const STEPS: usize = 16;
const FILES: &[&str] = &["src/a.txt", "src/deep/c.txt", "billing/d.txt"];
/// Names that both sides may give to a new file.
const NEW_FILES: &[&str] = &["src/e.txt", "src/reports/f.txt", "billing/g.txt"];
const IGNORED_FILES: &[&str] = &["src/.env", "src/build/h.txt", "modules/i.txt"];

/// One sequence as it is played.
struct Play {
    shop: Shop,
    rng: Rng,
    sandbox: PathBuf,
    colleague: PathBuf,
    words_written: usize,
    /// The user's words that they have not removed themselves.
    users_words: BTreeSet<String>,
    /// The colleague's words that nobody has chosen to remove.
    base_words: BTreeSet<String>,
    /// Whether the user merges with git itself, which overwrites an ignored file that the base adds.
    merges_by_hand: bool,
    conflicts: usize,
    history: Vec<String>,
}

pub(super) fn run(trial: &mut Trial) -> Result<String> {
    let seeds = Vec::from_iter((0..trial.count(500, 4)).map(|_| trial.rng.u64(..)));
    let play = |seed: &u64| {
        let mut play = Play::new(trial, *seed)?;
        let played = play.all_steps();
        // The other threads go on for minutes, so this is said at once.
        if let Err(error) = &played {
            println!("Sequence {seed}: {error:#}, after\n{}", play.history.join("\n"));
        }
        played.with_context(|| format!("sequence {seed}")).map(|()| play.conflicts)
    };
    let conflicts = seeds.par_iter().map(play).sum::<Result<usize>>()?;
    Ok(format!(
        "{} sequences with {conflicts} conflicts lost no word, and undid no line of the base",
        seeds.len()
    ))
}

impl Play {
    fn new(trial: &Trial, seed: u64) -> Result<Self> {
        let lines = |file: usize| (0..3).map(|line| format!("base{file}x{line}\n")).collect();
        let contents: Vec<String> = (0..FILES.len()).map(lines).collect();
        let mut files =
            Vec::from_iter(FILES.iter().copied().zip(contents.iter().map(String::as_str)));
        files.push((".gitignore", "/.tickets\n/modules\n.env\nbuild/\n"));
        let shop = Shop::new(trial, &files)?;
        for (setting, value) in [("user.name", "Test"), ("user.email", "test@example.com")] {
            shop.project.git(&["config", "--global", setting, value]);
        }
        shop.project.git(&["clone", "../origin.git", "../colleague"]);
        write(&shop.checkout.join(".tickets/SHOP-1.md"), "# Add words\n\nBeside `src/cart.rs`.\n")?;

        let mut rng = Rng::with_seed(seed);
        Ok(Self {
            sandbox: shop.sandbox(KEY),
            colleague: shop.project.beside("colleague"),
            words_written: 0,
            users_words: BTreeSet::new(),
            base_words: words(&contents.concat()),
            merges_by_hand: rng.bool(),
            conflicts: 0,
            history: Vec::new(),
            shop,
            rng,
        })
    }

    fn all_steps(&mut self) -> Result<()> {
        self.succeed(&["do", KEY, "--developer"])?;
        for _ in 0..STEPS {
            self.any_step()?;
            self.ensure_nothing_is_lost()?;
        }

        // The first may only finish a sync that began before the base's last commit.
        self.finish_sync(&[])?;
        self.finish_sync(&[])?;
        self.edit("src/last.txt")?;
        self.reach_commit()?;
        self.merge_ticket()?;
        self.succeed(&["clean", "--yes"])?;
        ensure!(!self.sandbox.exists(), "the finished sandbox is still there");
        self.ensure_nothing_is_lost()?;

        let undone = Vec::from_iter(&self.base_words - &words_under(&self.colleague));
        ensure!(undone.is_empty(), "the merge has undone {undone:?}");
        let mut tests = self.shop.project.command("make");
        tests.current_dir(&self.colleague).env("PITCREW_REPORTS", self.shop.project.beside("tmp"));
        ensure!(tests.output()?.status.success(), "the tests fail in another clone");
        Ok(())
    }

    fn ensure_nothing_is_lost(&self) -> Result<()> {
        let mut missing = &self.users_words - &self.words_in_files();
        if !missing.is_empty() {
            let log = ["log", "--all", "--reflog", "--patch", "-m", "--format="];
            missing = &missing - &words(&self.shop.git(&self.shop.checkout, &log));
        }
        ensure!(missing.is_empty(), "{missing:?} cannot be had any more");
        Ok(())
    }

    fn words_in_files(&self) -> BTreeSet<String> {
        &words_under(&self.sandbox) | &words_under(&self.shop.state().join("tickets/SHOP-1/trash"))
    }

    fn say(&mut self, arguments: &[&str]) -> Result<Said> {
        let said = self.shop.say(arguments)?;
        self.history.push(format!("pitcrew {}: {:.600}", arguments.join(" "), said.text));
        Ok(said)
    }

    fn succeed(&mut self, arguments: &[&str]) -> Result<String> {
        let said = self.say(arguments)?;
        ensure!(said.code == Some(0), "{arguments:?} failed");
        Ok(said.text)
    }

    /// Runs git in the sandbox, where it may refuse or stop at a conflict.
    fn try_git(&mut self, arguments: &[&str]) -> Result<()> {
        let mut git = self.shop.project.command("git");
        let said = Said::by(git.current_dir(&self.sandbox).args(arguments))?;
        self.history.push(format!("git {}: {:.300}", arguments.join(" "), said.text));
        Ok(())
    }

    fn pick(&mut self, lists: &[&[&'static str]]) -> &'static str {
        self.rng.choice(lists.concat()).unwrap_or_default()
    }
}

fn words(text: &str) -> BTreeSet<String> {
    text.split(|c: char| !c.is_alphanumeric())
        .map(str::to_owned)
        .filter(|it| !it.is_empty())
        .collect()
}

fn words_under(folder: &Path) -> BTreeSet<String> {
    let files =
        files_under(folder).into_iter().filter(|file| !file.starts_with(folder.join(".git")));
    files.flat_map(|file| words(&fs::read_to_string(file).unwrap_or_default())).collect()
}
