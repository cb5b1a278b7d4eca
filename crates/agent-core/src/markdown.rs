//! Outside text in Markdown that other people will read: a pull request, a review.

use crate::text::one_line;

/// After this, a forge takes no `@`, `#` or URL for a mention, a closing reference or a link.
const BREAK: char = '\u{200B}';

/// `text` on one line, as itself: it pings nobody, closes no issue, opens no tag and leaves no
/// table cell. Plain code in backticks stays code.
///
/// ```
/// use pitcrew_agent_core::markdown::inert;
///
/// assert_eq!(inert("`a_b` | <!-- *x*"), r"`a_b` \| &lt;\!-- \*x\*");
/// assert!(!inert("thanks @team, fixes #7").contains("@team"));
/// ```
pub fn inert(text: &str) -> String {
    let text = unlinked(text);
    let parts: Vec<&str> = text.split('`').collect();
    let mut inert = String::new();
    for (at, part) in parts.iter().enumerate() {
        let is_plain_code = |at: usize| {
            at % 2 == 1
                && at + 1 < parts.len()
                && !parts[at].is_empty()
                && !parts[at].contains(['|', '<'])
        };
        if at > 0 {
            inert += if is_plain_code(at) || is_plain_code(at - 1) { "`" } else { r"\`" };
        }
        if is_plain_code(at) {
            inert += part;
        } else {
            part.chars().for_each(|c| escape(c, &mut inert));
        }
    }
    inert
}

/// `text` on one line for a place that has mentions and references but no markup, such as a title.
pub fn unlinked(text: &str) -> String {
    let text = one_line(text).replace("://", &format!(":{BREAK}//"));
    ["@", "#", "GH-", "gh-", "GL-", "gl-", "www."]
        .iter()
        .fold(text, |text, sign| text.replace(sign, &format!("{sign}{BREAK}")))
}

fn escape(c: char, out: &mut String) {
    match c {
        '<' => *out += "&lt;",
        '&' => *out += "&amp;",
        '\\' | '*' | '_' | '[' | ']' | '|' | '~' | '!' | '$' | '>' => out.extend(['\\', c]),
        _ => out.push(c),
    }
}
