//! pytest, and unittest with all that is built on it, such as Django's runner.
//!
//! Python loads `sitecustomize` from `PYTHONPATH` when it starts. That reaches a runner in any
//! environment, whoever starts it, and adds nothing to its command line.

use crate::runners::{TestRunner, TestRunners};

pub(super) const TEST_RUNNERS: TestRunners = TestRunners {
    programs: &["coverage", "django-admin", "poetry", "pytest", "python", "python3", "uv"],
    shim: include_str!("probe/python.sh"),
    files: &[
        ("python/sitecustomize.py", include_str!("probe/sitecustomize.py")),
        ("python/pitcrew_probe.py", include_str!("probe/pitcrew_probe.py")),
        ("python/pitcrew_pytest.py", include_str!("probe/pitcrew_pytest.py")),
        ("python/pitcrew_record.py", include_str!("probe/pitcrew_record.py")),
        ("python/pitcrew_shard.py", include_str!("probe/pitcrew_shard.py")),
        ("python/pitcrew_unittest.py", include_str!("probe/pitcrew_unittest.py")),
    ],
    prelude: include_str!("probe/prelude.sh"),
    in_copy: include_str!("probe/in_copy.sh"),
    runners: &[TestRunner::new("pytest"), TestRunner::new("unittest")],
    ..TestRunners::NONE
};
