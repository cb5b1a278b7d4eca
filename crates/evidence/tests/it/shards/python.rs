use pitcrew_ecosystems::reports::Outcome::{Failed, NotLoaded};

use super::suite::Suite;

/// Its second test passes only after its first.
const IN_ORDER: &str = "\
import unittest
seen = []
class Test(unittest.TestCase):
    def test_a_PART(self): seen.append(1)
    def test_b_PART(self): self.assertTrue(seen)
";
const FAILS: &str = "\
import unittest
class Test(unittest.TestCase):
    def test_fails(self): self.fail()
";
const NESTS: &str = "\
import subprocess, sys, unittest
class Test(unittest.TestCase):
    def test_nests(self):
        words = [sys.executable, '-m', 'unittest', 'discover', '-p', 'test_[cp]*.py']
        self.assertIn(b'Ran 6 tests', subprocess.run(words, capture_output=True).stderr)
";
const PYTESTER: &str = "\
def test_pytester(pytester):
    pytester.makepyfile(**{f'test_{it}': 'def test_it(): pass' for it in range(6)})
    pytester.runpytest_inprocess().assert_outcomes(passed=6)
    pytester.runpytest_subprocess().assert_outcomes(passed=6)
";

fn passing() -> Suite {
    Suite::new(&[("tests/__init__.py", ""), ("unused.py", "UNUSED = 1\n")])
        .with_parts("tests/test_PART.py", IN_ORDER)
}

fn add_failures(suite: &mut Suite) {
    suite.write("tests/test_fails.py", FAILS);
    suite.write("tests/test_broken.py", "import missing\n");
    suite.write("tests/test_nests.py", NESTS);
}

fn check_pytest(command: &str) {
    let mut suite = passing();
    suite.assert_empty_shard_passes(command);
    suite.assert_threshold_is_off(&format!("{command} --cov=. --cov-fail-under=100"));
    add_failures(&mut suite);
    suite.write("tests/test_with_pytester.py", PYTESTER);
    suite.assert_splits(&format!("{command} -p pytester"), &[Failed, NotLoaded]);
}

#[test]
#[ignore = "needs pytest and pytest-cov"]
fn pytest() {
    check_pytest("pytest -p no:xdist");
}

#[test]
#[ignore = "needs pytest, pytest-cov and pytest-xdist"]
fn pytest_xdist() {
    check_pytest("pytest -n 2 --dist loadfile");
}

#[test]
#[ignore = "needs Python and coverage.py"]
fn unittest() {
    let mut suite = passing();
    suite.assert_empty_shard_passes("python3 -m unittest");
    suite.assert_threshold_is_off(
        "coverage run --source=. -m unittest && coverage report --fail-under=100",
    );
    add_failures(&mut suite);
    suite.assert_splits("python3 -m unittest", &[Failed, NotLoaded]);
}

#[test]
#[ignore = "needs Django"]
fn django() {
    let mut suite = passing();
    suite.write("settings.py", "SECRET_KEY = 'made-up'\n");
    let command = "python3 -m django test --settings=settings";
    let parallel = format!("{command} --parallel=2");
    suite.assert_empty_shard_passes(command);
    suite.assert_empty_shard_passes(&parallel);
    // Django cannot send a failure from one process to another without a further package.
    suite.assert_splits(&parallel, &[]);
    add_failures(&mut suite);
    suite.assert_splits(command, &[Failed, NotLoaded]);
}
