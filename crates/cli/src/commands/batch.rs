use clap::Args;
use pitcrew_crew::{Crew, Matrix};

use crate::exit::Failure;

// Which batch a step of the loop is about.
#[derive(Debug, Args)]
pub(crate) struct Batch {
    /// The ticket [default: that of the sandbox you are in]
    key: Option<String>,
    /// For work that `pitcrew matrix` has planned: its id or number [default: the newest]
    #[arg(long = "batch", value_name = "ID")]
    pub(super) id: Option<String>,
}

impl Batch {
    pub(super) fn matrix(&self, crew: &Crew) -> Result<Matrix, Failure> {
        Ok(crew.matrix(None, self.key.as_deref())?)
    }
}
