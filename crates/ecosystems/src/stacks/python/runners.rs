use crate::runners::Runners;

pub(super) const RUNNERS: Runners = Runners {};
