//! GitLab takes a line such as `/merge` in a note or a description for a command, and runs it with the
//! token's rights. So no line that we send starts with a slash.

const BREAK: char = '\u{200B}';

/// `text` with a character that nobody sees before each slash that starts a line. GitLab drops carriage
/// returns before it looks for commands, so they are dropped here first.
pub(super) fn disarmed(text: &str) -> String {
    let disarm = |line: &str| match line.trim_start().starts_with('/') {
        true => line.replacen('/', &format!("{BREAK}/"), 1),
        false => line.to_owned(),
    };
    text.replace('\r', "").split_inclusive('\n').map(disarm).collect()
}

/// The text as it was before it was sent.
pub(super) fn restored(text: &str) -> String {
    let restore = |line: &str| match line.trim_start().strip_prefix(BREAK) {
        Some(rest) if rest.starts_with('/') => line.replacen(BREAK, "", 1),
        _ => line.to_owned(),
    };
    text.split_inclusive('\n').map(restore).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_line_is_left_that_starts_with_a_slash() {
        let text = "/merge\nSee a/b.\n  /close\n\r/approve\n```\n/src/cart.rs\n```";
        assert!(disarmed(text).lines().all(|line| !line.trim_start().starts_with('/')));
        assert_eq!(restored(&disarmed(text)), text.replace('\r', ""));
    }
}
