//! Reads git's unified diff of several files.

use pitcrew_agent_core::RepoPath;

use crate::forge::Patch;

pub(crate) fn patches(diff: &str) -> Vec<Patch> {
    format!("\n{diff}").split("\ndiff --git ").filter_map(patch).collect()
}

/// One file's section of git's output, after `diff --git`.
fn patch(section: &str) -> Option<Patch> {
    let (header, hunks) =
        section.split_at(section.find("\n@@ ").map_or(section.len(), |end| end + 1));
    let field = |name: &str| header.lines().find_map(|line| line.strip_prefix(name));
    // A binary or empty file is named only in the first line, where both names are the same.
    let first = header.lines().next()?;
    let same = first.get(..first.len() / 2);
    let name = |moved: &str, marked: &str| match field(moved) {
        Some(name) => RepoPath::new(unquoted(name)),
        None => RepoPath::new(unquoted(field(marked).or(same)?).split_once('/')?.1),
    };
    let from = name("rename from ", "--- ")
        .filter(|_| field("new file mode").is_none() && field("--- /dev/null").is_none());
    let to = name("rename to ", "+++ ")
        .filter(|_| field("deleted file mode").is_none() && field("+++ /dev/null").is_none());
    Some(Patch { from, to, hunks: Some(hunks.to_owned()) })
}

/// Git quotes a name with unusual bytes in it, and writes those in octal.
fn unquoted(name: &str) -> String {
    let name = name.trim_end_matches(['\t', '\r']);
    let Some(quoted) = name.strip_prefix('"').and_then(|name| name.strip_suffix('"')) else {
        return name.to_owned();
    };
    let mut bytes = Vec::new();
    let mut rest = quoted.as_bytes();
    while let [first, tail @ ..] = rest {
        let byte;
        (byte, rest) = match (first, tail) {
            (b'\\', [a @ b'0'..=b'3', b @ b'0'..=b'7', c @ b'0'..=b'7', tail @ ..]) => {
                ((a - b'0') << 6 | (b - b'0') << 3 | (c - b'0'), tail)
            }
            (b'\\', [escaped, tail @ ..]) => (*escaped, tail),
            _ => (*first, tail),
        };
        bytes.push(byte);
    }
    String::from_utf8_lossy(&bytes).into_owned()
}
