//! How Maven and Gradle give a result for each test.

use crate::runners::TestRunners;

/// Maven and Gradle write JUnit XML by themselves. Both would stop at the first module that fails.
pub(super) const TEST_RUNNERS: TestRunners = TestRunners {
    keep_going: "export MAVEN_OPTS=\"$MAVEN_OPTS -Dmaven.test.failure.ignore=true\" \
                 GRADLE_OPTS=\"$GRADLE_OPTS -Dorg.gradle.continue=true\"\n",
    ..TestRunners::NONE
};
