use std::path::Path;

use crate::Project;

/// What `--help` prints for one command.
#[derive(Debug)]
pub struct Help {
    /// The words after `pitcrew`.
    pub words: Vec<String>,
    /// The page.
    pub text: String,
}

impl Help {
    /// The lines under a heading such as `Options:`.
    pub fn section(&self, heading: &str) -> impl Iterator<Item = &str> {
        let lines = self.text.lines().skip_while(move |line| *line != heading).skip(1);
        lines.take_while(|line| !line.is_empty()).map(str::trim)
    }
}

/// The help of the command `words`, then that of each command below it.
pub fn help_pages(project: &Project, binary: &Path, words: &[String]) -> Vec<Help> {
    let output = project.command(binary).args(words).arg("-h").output().unwrap();
    assert!(output.status.success(), "{output:?}");
    let text = String::from_utf8(output.stdout).unwrap().replace("pitcrew.exe", "pitcrew");
    let help = Help { words: words.to_vec(), text };
    let is_of_commands = |line: &&str| line.ends_with(':') && line.contains("ommands");
    let lists = help.text.lines().filter(is_of_commands).flat_map(|heading| help.section(heading));
    let names = lists.filter_map(|line| line.split(' ').next());
    let below: Vec<_> = names
        .filter(|name| *name != "help")
        .flat_map(|name| help_pages(project, binary, &[words, &[name.to_owned()]].concat()))
        .collect();
    [help].into_iter().chain(below).collect()
}
