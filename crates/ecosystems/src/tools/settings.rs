//! Takes the credentials out of settings files, and leaves the addresses of mirrors in them.

use std::borrow::Cow;
use std::sync::LazyLock;

use pitcrew_agent_core::secret::is_credential_name;
use quick_xml::events::{BytesStart, Event};
use quick_xml::{Reader, Writer};
use regex::Regex;

/// `text` without the logins that its addresses have, as in `https://user:secret@host`.
pub(crate) fn without_logins(text: &str) -> Cow<'_, str> {
    static LOGIN: LazyLock<Regex> = LazyLock::new(|| crate::regex(r#"://[^/ \t\n"'<>]*@"#));
    LOGIN.replace_all(text, "://")
}

/// The lines of `text` that `is_kept` accepts. An `@` that is left may follow a password with a slash.
pub(crate) fn lines(text: &str, is_kept: impl Fn(&str) -> bool) -> Option<String> {
    Some(
        without_logins(text)
            .split_inclusive('\n')
            .filter(|line| is_kept(line) && !line.contains('@'))
            .collect(),
    )
}

/// `xml` without its comments, and without the elements whose name or `key` is among `dropped` or
/// is that of a credential. There is no result if it is not well formed.
pub(crate) fn xml(xml: &str, dropped: &[&str]) -> Option<String> {
    let is_dropped = |tag: &BytesStart<'_>| {
        let key = tag.try_get_attribute("key").ok().flatten();
        let name = tag.name();
        let name: &str = key.as_ref().map_or(name.as_ref(), |key| &key.value);
        is_credential_name(name) || dropped.iter().any(|it| it.eq_ignore_ascii_case(name))
    };
    let xml = without_logins(xml);
    let mut reader = Reader::from_str(&xml);
    let mut writer = Writer::new(Vec::new());
    loop {
        match reader.read_event().ok()? {
            Event::Start(tag) if is_dropped(&tag) => _ = reader.read_to_end(tag.name()).ok()?,
            Event::Empty(tag) if is_dropped(&tag) => {}
            // The declaration may name an encoding that the copy does not have.
            Event::Comment(_) | Event::Decl(_) => {}
            Event::Eof => return String::from_utf8(writer.into_inner()).ok(),
            event => writer.write_event(event).ok()?,
        }
    }
}
