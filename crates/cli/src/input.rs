use std::io::{self, Read};

/// More than a ticket may have, so that one which is cut here is still refused for its size.
const MAX_BYTES: u64 = 4 << 20;

/// The start of what is on stdin.
pub(crate) fn text() -> io::Result<String> {
    let mut bytes = Vec::new();
    io::stdin().take(MAX_BYTES).read_to_end(&mut bytes)?;
    Ok(encoding_rs::UTF_8.decode(&bytes).0.into_owned())
}

/// The text that was `given`, where `-` stands for what is on stdin.
pub(crate) fn or_stdin(given: Option<String>) -> io::Result<Option<String>> {
    given.map(|given| if given == "-" { text() } else { Ok(given) }).transpose()
}
