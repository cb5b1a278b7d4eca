//! Getting a result for each test out of a runner.

pub(crate) struct Runners {}
