//! The entry point: the policy's trait and its implementation.

use std::path::Path;

use crate::judge::{Judge, Shell, Stream};
use crate::team::{InvalidPattern, TeamRule};
use crate::{Context, Decision, Verdict};

/// Decides what a coder may do.
pub trait CommandPolicy: Send + Sync {
    /// The worst verdict on anything in a bash command line.
    fn command(&self, line: &str, context: &Context) -> Verdict;

    /// The verdict on writing the file at `path`, as an editor's write tool would.
    fn write(&self, path: &Path, context: &Context) -> Verdict;
}

/// The built-in rules, and any that a team adds.
#[derive(Clone, Debug, Default)]
pub struct Policy {
    team: Vec<TeamRule>,
}

impl Policy {
    /// Adds a team's rule. `pattern` is the plain words of one command, and may end in `*`.
    ///
    /// An ask or deny holds for any call of that program with those words, in any order. An allow
    /// holds for exactly those words or, after a `*`, with more that name nothing outside the sandbox.
    ///
    /// ```
    /// use pitcrew_policy::{CommandPolicy, Context, Decision, Policy};
    ///
    /// let mut policy = Policy::default();
    /// policy.add(Decision::Allow, "docker compose up *", None)?;
    /// policy.add(Decision::Deny, "cargo bench", Some("It takes an hour."))?;
    ///
    /// let decide = |line| policy.command(line, &Context::new(".")).decision;
    /// assert_eq!(decide("docker compose up db"), Decision::Allow);
    /// assert_eq!(decide("timeout 60 cargo -q bench"), Decision::Deny);
    /// # Ok::<(), pitcrew_policy::InvalidPattern>(())
    /// ```
    pub fn add(
        &mut self,
        decision: Decision,
        pattern: &str,
        reason: Option<&str>,
    ) -> Result<(), InvalidPattern> {
        self.team.push(TeamRule::new(decision, pattern, reason)?);
        Ok(())
    }
}

impl CommandPolicy for Policy {
    fn command(&self, line: &str, context: &Context) -> Verdict {
        let mut judge = Judge::new(context, &self.team);
        let shell = Shell::starting(context);
        if context.in_sight.is_none() {
            judge.read(".", &shell);
        }
        judge.line(line, shell, Stream::Nothing);
        judge.worst
    }

    fn write(&self, path: &Path, context: &Context) -> Verdict {
        let mut judge = Judge::new(context, &self.team);
        let from_home = path.strip_prefix("~").map(|rest| judge.home().join(rest));
        judge.write(
            &from_home.as_deref().unwrap_or(path).to_string_lossy(),
            &Shell::starting(context),
        );
        judge.worst
    }
}
