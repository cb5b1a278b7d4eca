//! Takes a run's own credentials out of its output, before anything else reads that.

use std::io::{self, BufRead, BufReader, Cursor, Read};

use pitcrew_agent_core::secret::Secret;

use super::Listener;

/// This is large, because one event of a coding program may hold a whole file.
const MAX_LINE_BYTES: u64 = 16 << 20;

/// Reads a run's output with its credentials replaced, and passes each line to the listener.
pub(super) struct RedactingReader<'a, R> {
    output: BufReader<R>,
    secrets: Vec<Secret>,
    listener: Option<Listener<'a>>,
    line: Cursor<String>,
}

impl<'a, R: Read> RedactingReader<'a, R> {
    pub(super) fn new(
        output: R,
        secrets: &'a [(String, Secret)],
        listener: Option<Listener<'a>>,
    ) -> Self {
        let secrets = all_forms(secrets);
        Self { output: BufReader::new(output), secrets, listener, line: Cursor::default() }
    }
}

impl<R: Read> Read for RedactingReader<'_, R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.listener.is_none() && self.secrets.is_empty() {
            return self.output.read(buffer);
        }
        if self.line.fill_buf()?.is_empty() {
            let mut bytes = Vec::new();
            self.output.by_ref().take(MAX_LINE_BYTES).read_until(b'\n', &mut bytes)?;
            let line = self
                .secrets
                .iter()
                .fold(String::from_utf8_lossy(&bytes).into_owned(), |line, it| it.scrub(line));
            self.listener.into_iter().for_each(|listener| listener(&line));
            self.line = Cursor::new(line);
        }
        self.line.read(buffer)
    }
}

pub(super) fn all_forms(secrets: &[(String, Secret)]) -> Vec<Secret> {
    secrets.iter().flat_map(|(name, value)| forms(name, value)).collect()
}

/// The forms in which a run may print the variable `name`: its value, one line of that, or only the
/// password in an address. A value that is too short to tell from a word is replaced only where it
/// follows `name=`.
fn forms(name: &str, secret: &Secret) -> Vec<Secret> {
    let value = secret.expose();
    let mut forms: Vec<Secret> = value.lines().map(Secret::new).collect();
    let login = value.split_once("://").and_then(|(_, rest)| rest.rsplit_once('@'));
    let password = login.and_then(|(login, _)| login.split_once(':'));
    // A password that repeats the user's name, such as `postgres`, is also a word in tests' names.
    forms.extend(password.filter(|(user, it)| user != it).map(|(_, it)| Secret::new(it)));
    if !value.is_empty() {
        forms.push(Secret::new(format!("{name}={value}")));
    }
    forms
}
