//! What a user asks of `pitcrew run`.

use pitcrew_swarm::Agent;

/// What [`Crew::run_unattended`](crate::Crew::run_unattended) is to do.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct UnattendedRequest {
    /// The tickets to work on. With none, it is the ticket of the present sandbox, or else the open Matrix batch.
    pub tickets: Vec<String>,
    /// The coder.
    pub agent: Agent,
    /// How many tickets are worked on at once.
    pub jobs: usize,
    /// How often the coder is started on one ticket, at most.
    pub max_rounds: usize,
    /// The most that one ticket may cost, in US dollars.
    pub max_cost: Option<f64>,
    /// The most that one round may take, in seconds.
    pub timeout: Option<u64>,
    /// Whether to open the draft pull request.
    pub opens_pr: bool,
}

impl UnattendedRequest {
    /// A request for two tickets at a time, each with one attempt and five repairs.
    pub fn new(agent: Agent) -> Self {
        Self {
            tickets: Vec::new(),
            agent,
            jobs: 2,
            max_rounds: 6,
            max_cost: None,
            timeout: None,
            opens_pr: false,
        }
    }
}
