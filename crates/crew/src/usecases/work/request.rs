//! What a user asks of `do`.

use pitcrew_agent_core::AgentKind;

/// What a user asks of [`Project::work`](crate::Project::work).
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct WorkRequest {
    /// The ticket's key, or the path of a spec. In a sandbox it may be left out.
    pub ticket: Option<String>,
    /// The ticket itself, pasted.
    pub text: Option<String>,
    pub(crate) forced: Vec<AgentKind>,
    /// The rules files to follow instead of the project's choice.
    pub rules_files: Vec<String>,
    /// Whether to give the route and readiness alone, and change nothing.
    pub dry_run: bool,
    /// Whether to put the BA's questions on the ticket, or the review on the pull request.
    pub post: bool,
    /// The ticket, branch or commit to stack the ticket on.
    pub base: Option<String>,
    /// The pull request to review, if it is not that of the ticket's branch.
    pub pr: Option<u64>,
}

impl WorkRequest {
    /// A request that forces `agent`.
    pub fn for_agent(agent: AgentKind) -> Self {
        Self { forced: vec![agent], ..Self::default() }
    }

    /// Forces `agent` if its flag `is_set`. Forcing two is an error.
    pub fn force(&mut self, is_set: bool, agent: AgentKind) -> &mut Self {
        self.forced.extend(is_set.then_some(agent));
        self
    }

    pub(crate) fn forces(&self, agent: AgentKind) -> bool {
        self.forced.contains(&agent)
    }
}
