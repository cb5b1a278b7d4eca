use crate::runners::Runners;

/// Maven and Gradle write JUnit XML by themselves.
pub(super) const RUNNERS: Runners = Runners::NONE;
