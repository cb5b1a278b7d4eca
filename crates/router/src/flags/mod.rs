//! One function per flag. Each gives the questions that raise it, and none adds a requirement.

mod design;
mod error_cases;
mod missing;
mod open;
mod vague;

use pitcrew_agent_core::text::clip;

pub(crate) use self::design::no_design;
pub(crate) use self::error_cases::no_error_cases;
pub(crate) use self::missing::no_criteria;
pub(crate) use self::open::{open_questions, without_courtesy};
pub(crate) use self::vague::{vague, vague_wording};

fn quote(text: &str) -> String {
    format!("\"{}\"", clip(text, 240))
}
