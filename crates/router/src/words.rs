//! The word lists under `words/`, and the text that they are matched against.
//!
//! A file holds named lists. `[name]` opens one, `#` starts a comment, and every other line is a
//! regular expression in lower case.

use std::borrow::Cow;
use std::sync::{LazyLock, OnceLock};

use regex::{Match, Regex, RegexBuilder};

/// One list, compiled when it is first used.
pub(crate) struct Words {
    file: &'static str,
    name: &'static str,
    frame: (&'static str, &'static str),
    regex: OnceLock<Regex>,
}

impl Words {
    /// Matches whole words anywhere in a text.
    pub(crate) const fn anywhere(file: &'static str, name: &'static str) -> Self {
        Self {
            file,
            name,
            frame: (r"(?-u:\b{start-half})", r"(?-u:\b{end-half})"),
            regex: OnceLock::new(),
        }
    }

    /// Matches anywhere in a text, also inside a word.
    pub(crate) const fn unspaced(file: &'static str, name: &'static str) -> Self {
        Self { file, name, frame: ("", ""), regex: OnceLock::new() }
    }

    /// Matches whole words at the start of a text.
    pub(crate) const fn leading(file: &'static str, name: &'static str) -> Self {
        Self { file, name, frame: ("^", r"(?-u:\b{end-half})"), regex: OnceLock::new() }
    }

    /// Matches a whole text.
    pub(crate) const fn whole(file: &'static str, name: &'static str) -> Self {
        Self { file, name, frame: ("^", "$"), regex: OnceLock::new() }
    }

    pub(crate) fn is_match(&self, text: &str) -> bool {
        self.regex().is_match(text)
    }

    pub(crate) fn find<'t>(&self, text: &'t str) -> Option<Match<'t>> {
        self.regex().find(text)
    }

    pub(crate) fn find_all<'t>(&self, text: &'t str) -> impl Iterator<Item = Match<'t>> {
        self.regex().find_iter(text)
    }

    fn regex(&self) -> &Regex {
        self.regex.get_or_init(|| {
            let header = format!("[{}]", self.name);
            let is_header = |line: &str| {
                line.strip_prefix('[')
                    .and_then(|rest| rest.strip_suffix(']'))
                    .is_some_and(|name| name.bytes().all(|b| b.is_ascii_lowercase() || b == b'-'))
            };
            let lines = self
                .file
                .lines()
                .skip_while(|line| *line != header)
                .skip(1)
                .take_while(|line| !is_header(line));
            let patterns: Vec<&str> =
                lines.filter(|line| !line.is_empty() && !line.starts_with('#')).collect();
            assert!(!patterns.is_empty(), "there is no word list {header}");
            // Unicode's own `\w` and `\d` take a hundred times longer to compile.
            let patterns = patterns.join("|").replace(r"\w", "[0-9a-zà-ž]").replace(r"\d", "[0-9]");
            RegexBuilder::new(&format!("{}(?:{patterns}){}", self.frame.0, self.frame.1))
                .case_insensitive(true)
                .build()
                .expect("the word lists are tested")
        })
    }
}

/// The writer's own words: `text` with a `§` for each piece of code, address and quotation.
pub(crate) fn prose(text: &str) -> Cow<'_, str> {
    static BORROWED: LazyLock<Regex> = LazyLock::new(|| {
        let pattern = r#"`[^`]*`|\]\([^ )]*\)|https?://[^ ]*[^ .,;:?!)]|/[^ ]*\?[^ ]+|"[^"]*"|“[^”]*”|„[^“”]*[“”]|«[^»]*»|‘[^’]*’|(?-u:\B)'[^ '][^']*'(?-u:\B)"#;
        Regex::new(pattern).expect("the pattern is tested")
    });
    BORROWED.replace_all(text, "§")
}

/// `text` from its first letter or digit to its last.
pub(crate) fn trim_ornament(text: &str) -> &str {
    text.trim_matches(|c: char| !c.is_alphanumeric())
}

/// Whether `text` is nothing but links and pictures.
pub(crate) fn is_bare_link(text: &str) -> bool {
    static LINK: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"!?\[[^\[\]]*\]\([^ )]*\)|\]\([^ )]*\)|https?://[^ ]+")
            .expect("the pattern is tested")
    });
    LINK.is_match(text) && trim_ornament(&LINK.replace_all(text, "")).is_empty()
}
