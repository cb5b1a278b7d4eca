//! `policy`: the team's own rules for commands.

use pitcrew_policy::{Decision, InvalidPattern, Policy};
use schemars::JsonSchema;
use serde::Deserialize;

#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields, expecting = "an object")]
pub(crate) struct PolicySettings {
    /// Commands to allow, such as `just test *`. They take effect after `pitcrew trust`.
    allow: Vec<TeamRule>,
    /// Commands that need a person.
    ask: Vec<TeamRule>,
    /// Commands to refuse.
    deny: Vec<TeamRule>,
    /// Refuse to run anything where the system cannot confine it fully.
    pub(crate) require_confinement: bool,
}

#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(untagged, expecting = "expected a command, or an object with `command` and `reason`")]
enum TeamRule {
    Plain(String),
    Explained { command: String, reason: Option<String> },
}

impl PolicySettings {
    pub(super) fn validate(&self) -> Result<(), InvalidPattern> {
        let mut policy = Policy::default();
        self.rules().try_for_each(|(decision, rule)| policy.add(decision, rule.command(), None))
    }

    pub(crate) fn build(&self, is_trusted: bool) -> Policy {
        let mut policy = Policy::default();
        for (decision, rule) in
            self.rules().filter(|(decision, _)| is_trusted || *decision != Decision::Allow)
        {
            policy
                .add(decision, rule.command(), rule.reason())
                .expect("the settings were validated");
        }
        policy
    }

    pub(crate) fn allowed(&self) -> impl Iterator<Item = &str> {
        self.allow.iter().map(TeamRule::command)
    }

    fn rules(&self) -> impl Iterator<Item = (Decision, &TeamRule)> {
        let lists = [
            (Decision::Allow, &self.allow),
            (Decision::Ask, &self.ask),
            (Decision::Deny, &self.deny),
        ];
        lists
            .into_iter()
            .flat_map(|(decision, rules)| rules.iter().map(move |rule| (decision, rule)))
    }
}

impl TeamRule {
    fn command(&self) -> &str {
        let (Self::Plain(command) | Self::Explained { command, .. }) = self;
        command
    }

    fn reason(&self) -> Option<&str> {
        match self {
            Self::Plain(_) => None,
            Self::Explained { reason, .. } => reason.as_deref(),
        }
    }
}
