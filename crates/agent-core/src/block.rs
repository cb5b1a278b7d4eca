//! The marked block that pitcrew keeps in a file that is otherwise the user's, in whatever encoding.

use std::ops::Range;

const BEGIN: &str = "<!-- pitcrew:begin -->";
const END: &str = "<!-- pitcrew:end -->";

/// `file` with `text` as its block: in place of the old one, or else at the end. No other byte changes.
pub fn put(file: &[u8], text: &str) -> Vec<u8> {
    let block = format!("{BEGIN}\n{}\n{END}", text.replace("<!--", "<!- -").trim());
    match find(file) {
        Some(old) => [&file[..old.start], block.as_bytes(), &file[old.end..]].concat(),
        None if file.is_empty() => (block + "\n").into(),
        None => [file, b"\n", block.as_bytes(), b"\n"].concat(),
    }
}

/// The block in `file`, if it has one, and the file as it was before that was put there.
///
/// ```
/// use pitcrew_agent_core::block;
///
/// assert_eq!(block::split(&block::put(b"Mine\r\n", "Ours")).1, b"Mine\r\n");
/// ```
pub fn split(file: &[u8]) -> (Option<&[u8]>, Vec<u8>) {
    let Some(span) = find(file) else { return (None, file.to_vec()) };
    let before = &file[..span.start];
    let after = &file[span.end..];
    // An editor may have turned all the line endings, ours too, into CRLF.
    let newline: &[u8] = if after.starts_with(b"\r\n") { b"\r\n" } else { b"\n" };
    let rest = match after.strip_prefix(newline).unwrap_or(after) {
        [] => before.strip_suffix(newline).unwrap_or(before).to_vec(),
        after => [before, after].concat(),
    };
    (Some(&file[span]), rest)
}

fn find(file: &[u8]) -> Option<Range<usize>> {
    let last = |text: &[u8], mark: &str| {
        text.windows(mark.len()).rposition(|window| window == mark.as_bytes())
    };
    let end = last(file, END)?;
    Some(last(&file[..end], BEGIN)?..end + END.len())
}
