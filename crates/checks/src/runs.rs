//! What a check command's output says, beyond its exit code.

use std::collections::BTreeSet;
use std::sync::LazyLock;

#[doc(inline)]
pub use pitcrew_ecosystems::runners::why_not_run;
use regex::Regex;

use crate::regex;

/// The lines of `output` that name what failed, without what differs from one run to the next.
pub fn failures(output: &str) -> BTreeSet<String> {
    static NAMES_ONE: LazyLock<Regex> = LazyLock::new(|| {
        regex(
            r"^(?:FAILED|FAIL|ERROR|not ok|--- FAIL|✖|×|●|error|[A-Z]+[0-9]{3} )|\.\.\. (?:FAILED|FAIL|ERROR)$|: error\b|^[\w./-]+:[0-9]+:[0-9]+: ",
        )
    });
    static VARIES: LazyLock<Regex> =
        LazyLock::new(|| regex(r"[0-9.]+ ?m?s\b|(?:^| |\()/[^ ]*/|:[0-9]+|ok [0-9]+"));
    let lines = output.lines().map(str::trim).filter(|line| NAMES_ONE.is_match(line));
    lines.map(|line| VARIES.replace_all(line, "").into_owned()).collect()
}
