use clap::Args;

// A shell command line among pitcrew's own arguments.
#[derive(Debug, Args)]
pub(crate) struct Line {
    /// The command line, as one quoted argument or as its words
    #[arg(required = true, value_name = "COMMAND")]
    pub(crate) words: Vec<String>,
}

impl Line {
    pub(crate) fn text(&self) -> String {
        match &self.words[..] {
            [line] => line.clone(),
            words => {
                shlex::try_join(words.iter().map(String::as_str)).expect("an argument holds no NUL")
            }
        }
    }
}
