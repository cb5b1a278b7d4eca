//! What a user asks of `pitcrew run`.

use pitcrew_swarm::Agent;

/// What [`Crew::run`](crate::Crew::run) is to do.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct UnattendedRequest {
    /// With none, it is the ticket of the present sandbox, or else the open Matrix batch.
    pub tickets: Vec<String>,
    /// The coder.
    pub agent: Agent,
    /// How many tickets are result on at once.
    pub jobs: usize,
    /// How often the coder is started on one ticket, at most.
    pub max_rounds: usize,
    /// US dollars for one ticket.
    pub max_cost: Option<f64>,
    /// Seconds for one round.
    pub timeout: Option<u64>,
    /// Whether to open the draft pull request.
    pub opens_pr: bool,
}

impl UnattendedRequest {
    /// Two tickets at a time, each with one attempt and five repairs.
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
