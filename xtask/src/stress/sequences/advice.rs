//! A coder that does what each reply says.

use std::fs;

use anyhow::{Context, Result, bail, ensure};
use serde_json::Value;

use super::{IGNORED_FILES, KEY, Play};
use crate::projects::outcome::{items, text};

const MAX_ROUNDS: usize = 20;

impl Play {
    pub(super) fn is_syncing(&self) -> Result<bool> {
        Ok(self.shop.json(&["status"])?["tickets"][0]["stage"] == "syncing")
    }

    /// Syncs, and resolves each conflict by keeping both sides. No word of the user's may leave the files.
    pub(super) fn finish_sync(&mut self, options: &[&str]) -> Result<()> {
        let before = &self.words_in_files() & &self.users_words;
        for _ in 0..MAX_ROUNDS {
            let reply = self.reply(&[&["sync", KEY], options].concat())?;
            if reply["status"] != "conflicts" {
                let gone = &before - &self.words_in_files();
                ensure!(gone.is_empty(), "the sync has taken {gone:?} out of the files");
                return Ok(());
            }
            items(&reply["conflicts"]).iter().try_for_each(|conflict| self.resolve(conflict))?;
        }
        bail!("the sync never ends")
    }

    fn resolve(&mut self, conflict: &Value) -> Result<()> {
        self.conflicts += 1;
        let path = text(&conflict["path"]);
        if conflict["kind"] != "lines" {
            return self.try_git(&["add", "--force", "--", path]);
        }
        let file = self.sandbox.join(path);
        let content = fs::read_to_string(&file)?;
        let kept = content.split_inclusive('\n').filter(|line| !line.starts_with(['<', '=', '>']));
        Ok(fs::write(file, kept.collect::<String>())?)
    }

    /// Checks and repairs until the change passes, and then commits it.
    pub(super) fn reach_commit(&mut self) -> Result<()> {
        for _ in 0..MAX_ROUNDS {
            let said = self.say(&["check", KEY, "--json"])?;
            if said.text.contains("is in progress") {
                self.finish_sync(&[])?;
                continue;
            }
            let verdict: Value = said.text.parse().context("there is no verdict")?;
            match items(&verdict["issues"]).first() {
                Some(issue) => self.follow(issue)?,
                None => return self.succeed(&["commit", KEY]).map(drop),
            }
        }
        bail!("the advice never leads to a pass")
    }

    fn follow(&mut self, issue: &Value) -> Result<()> {
        let (path, message) = (text(&issue["path"]), text(&issue["message"]));
        match text(&issue["rule"]) {
            "RMD-107" if self.rng.bool() && !IGNORED_FILES.contains(&path) => {
                self.succeed(&["repair", KEY, "--restore", path]).map(drop)
            }
            "RMD-107" => {
                self.say(&["check", KEY, "--widen", path, "--reason=It is needed."]).map(drop)
            }
            "no-change" => self.edit("src/first.txt"),
            "conflict-marker" => self.resolve(&serde_json::json!({"path": path, "kind": "lines"})),
            "hidden-file" => {
                let mut named = IGNORED_FILES.iter().filter(|file| message.contains(*file));
                named.try_for_each(|file| self.try_git(&["add", "--force", file]))
            }
            // A test's file has gone to the trash.
            "check-failed" => {
                let is_needed = |file: &&&str| message.contains(&file.replace(['/', '.'], "-"));
                IGNORED_FILES.iter().filter(is_needed).try_for_each(|file| self.edit(file))
            }
            _ => bail!("no coder could follow {issue}"),
        }
    }

    fn reply(&mut self, arguments: &[&str]) -> Result<Value> {
        let said = self.say(&[arguments, &["--json"]].concat())?;
        ensure!(matches!(said.code, Some(0 | 1)), "{arguments:?} failed");
        Ok(said.text.parse()?)
    }
}
