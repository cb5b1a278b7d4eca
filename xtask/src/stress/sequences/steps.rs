//! What the user and the colleague do.

use std::fs;
use std::path::Path;

use anyhow::{Result, ensure};

use super::{FILES, IGNORED_FILES, KEY, NEW_FILES, Play, words};
use crate::stress::shop::write;

impl Play {
    pub(super) fn any_step(&mut self) -> Result<()> {
        match self.rng.usize(..22) {
            0..=4 => {
                let file = self.pick(&[FILES, FILES, NEW_FILES]);
                self.edit(file)
            }
            5 | 6 => self.edit_ignored(),
            7 => self.remove_file(),
            8..=11 => self.push_to_base(),
            12 => self.commit_by_hand(),
            13 if self.merges_by_hand && !self.is_syncing()? => {
                let way = self.pick(&[&["--no-rebase", "--rebase"]]);
                self.try_git(&["pull", way, "--no-edit", "origin", "main"])
            }
            13 | 14 => {
                let options = self.pick(&[&["--json", "--rebase"]]);
                let said = self.say(&["sync", KEY, options])?;
                ensure!(matches!(said.code, Some(0 | 1)), "the sync failed");
                Ok(())
            }
            15 => self.finish_sync(&[]),
            16 => self.finish_sync(&["--rebase"]),
            17 if self.is_syncing()? => self.succeed(&["sync", KEY, "--abort"]).map(drop),
            17 | 18 => self.restore_any(),
            19 | 20 => self.reach_commit(),
            _ => self.clean(),
        }
    }

    pub(super) fn edit(&mut self, file: &str) -> Result<()> {
        let word = self.add_word(&self.sandbox.join(file), "user")?;
        self.history.push(format!("the user writes {word} in {file}"));
        self.users_words.insert(word);
        Ok(())
    }

    fn edit_ignored(&mut self) -> Result<()> {
        let file = self.pick(&[IGNORED_FILES]);
        if self.rng.bool() {
            let name = file.replace(['/', '.'], "-");
            write(&self.sandbox.join(format!("tests/{name}.case")), format!("{name}:{file}\n"))?;
        }
        self.edit(file)
    }

    fn remove_file(&mut self) -> Result<()> {
        let file = self.pick(&[FILES]);
        if let Ok(content) = fs::read_to_string(self.sandbox.join(file)) {
            self.history.push(format!("the user removes {file}"));
            self.users_words = &self.users_words - &words(&content);
            self.base_words = &self.base_words - &words(&content);
            fs::remove_file(self.sandbox.join(file))?;
        }
        Ok(())
    }

    fn commit_by_hand(&mut self) -> Result<()> {
        if self.is_syncing()? {
            return Ok(());
        }
        self.try_git(&["add", "--all"])?;
        if self.rng.usize(..3) > 0 { self.try_git(&["commit", "--message=Work"]) } else { Ok(()) }
    }

    fn push_to_base(&mut self) -> Result<()> {
        let ignored = if self.merges_by_hand { &[] } else { IGNORED_FILES };
        let file = self.pick(&[FILES, FILES, FILES, NEW_FILES, ignored]);
        let path = self.colleague.join(file);
        match (self.rng.usize(..8), fs::read_to_string(&path)) {
            (0, Ok(content)) if FILES.contains(&file) => {
                self.history.push(format!("the colleague removes {file}"));
                self.base_words = &self.base_words - &words(&content);
                fs::remove_file(path)?;
            }
            (1, Ok(_)) if FILES.contains(&file) => {
                self.history.push(format!("the colleague moves {file}"));
                self.words_written += 1;
                fs::rename(&path, path.with_extension(format!("{}.txt", self.words_written)))?;
            }
            _ => {
                let word = self.add_word(&path, "base")?;
                self.history.push(format!("the colleague writes {word} in {file}"));
                self.base_words.insert(word);
            }
        }
        self.shop.git(&self.colleague, &["add", "--all", "--force"]);
        self.shop.git(&self.colleague, &["commit", "--message=Their change"]);
        self.shop.git(&self.colleague, &["push", "origin", "main"]);
        Ok(())
    }

    fn restore_any(&mut self) -> Result<()> {
        let file = self.pick(&[FILES, NEW_FILES]);
        let before = fs::read(self.sandbox.join(file)).ok();
        // It refuses a file that is not changed, and any file in the middle of a merge.
        if self.say(&["repair", KEY, "--restore", file])?.code == Some(0) && self.rng.bool() {
            self.succeed(&["discard", KEY, "--restore", file])?;
            ensure!(fs::read(self.sandbox.join(file)).ok() == before, "the restore was not undone");
        }
        Ok(())
    }

    fn clean(&mut self) -> Result<()> {
        let options = self.pick(&[&["--json", "--abandon"]]);
        self.succeed(&["clean", KEY, "--yes", options])?;
        self.ensure_nothing_is_lost()?;
        self.succeed(&["do", KEY, "--developer"]).map(drop)
    }

    pub(super) fn merge_ticket(&mut self) -> Result<()> {
        let way = self.pick(&[&["--squash", "--no-ff"]]);
        self.history.push(format!("the colleague merges the ticket with {way}"));
        self.shop.git(&self.colleague, &["fetch", "../project", "feature/SHOP-1"]);
        self.shop.git(&self.colleague, &["merge", way, "--no-commit", "FETCH_HEAD"]);
        self.shop.git(&self.colleague, &["commit", "--message=Merge the ticket"]);
        self.shop.git(&self.colleague, &["push", "origin", "main"]);
        Ok(())
    }

    /// Puts a new word on a line of its own, anywhere in the file at `path`.
    fn add_word(&mut self, path: &Path, writer: &str) -> Result<String> {
        self.words_written += 1;
        let word = format!("{writer}{}", self.words_written);
        let content = fs::read_to_string(path).unwrap_or_default();
        let mut lines = Vec::from_iter(content.lines());
        lines.insert(self.rng.usize(..=lines.len()), &word);
        write(path, lines.join("\n") + "\n")?;
        Ok(word)
    }
}
