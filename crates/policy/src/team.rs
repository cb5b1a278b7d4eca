//! The rules that a team adds.

use crate::call::program_name;
use crate::{Decision, Verdict, rule, syntax};

/// A pattern that is not the plain words of one command.
#[derive(Debug, thiserror::Error)]
#[error(
    "{0:?} is not one plain command. Write its words, such as \"just test\", and at most a closing *"
)]
pub struct InvalidPattern(String);

#[derive(Clone, Debug)]
pub(crate) struct TeamRule {
    pub(crate) decision: Decision,
    words: Vec<String>,
    is_open: bool,
    reason: Option<String>,
}

impl TeamRule {
    pub(crate) fn new(
        decision: Decision,
        pattern: &str,
        reason: Option<&str>,
    ) -> Result<Self, InvalidPattern> {
        // Text that is copied from a page may have no-break spaces, and the rule would then never hold.
        let spaced = pattern.replace(|c: char| c.is_whitespace() && !c.is_ascii(), " ");
        let mut words = syntax::plain_words(&spaced).unwrap_or_default();
        let is_open = words.pop_if(|last| last == "*").is_some();
        if words.is_empty() || words.iter().any(|word| word.contains('*')) {
            return Err(InvalidPattern(pattern.to_owned()));
        }
        Ok(Self { decision, words, is_open, reason: reason.map(str::to_owned) })
    }

    /// The verdict, if this rule is stricter than allow and holds for `arguments`.
    pub(crate) fn objects_to(&self, arguments: &[String]) -> Option<Verdict> {
        let rule = match self.decision {
            Decision::Allow => return None,
            Decision::Ask => rule::TEAM_ASK,
            Decision::Deny => rule::TEAM_DENY,
        };
        let is_given = |word: &String| {
            arguments[1..]
                .iter()
                .any(|it| it == word || it.split_once('=').is_some_and(|(name, _)| name == word))
        };
        let holds = program_name(&self.words[0]) == program_name(&arguments[0])
            && self.words[1..].iter().all(is_given);
        let mut verdict = holds.then(|| rule.verdict(&self.words.join(" ")))?;
        verdict.reason.extend(self.reason.iter().flat_map(|reason| [" ", reason]));
        Some(verdict)
    }

    /// The words after the pattern, if this rule allows `arguments`.
    pub(crate) fn allows<'a>(&self, arguments: &'a [String]) -> Option<&'a [String]> {
        let rest = arguments.strip_prefix(self.words.as_slice())?;
        (self.decision == Decision::Allow && (self.is_open || rest.is_empty())).then_some(rest)
    }
}
