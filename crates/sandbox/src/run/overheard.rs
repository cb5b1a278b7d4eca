use std::io::{self, BufRead, BufReader, Cursor, Read};

use pitcrew_agent_core::secret::Secret;

use super::Listener;

/// One event of a coding program may hold a whole file.
const MAX_LINE_BYTES: u64 = 16 << 20;

/// A run's output without the credentials that it was given, of which a listener hears each line.
pub(super) struct Overheard<'a, R> {
    output: BufReader<R>,
    secrets: &'a [(String, Secret)],
    listener: Option<Listener<'a>>,
    line: Cursor<String>,
}

impl<'a, R: Read> Overheard<'a, R> {
    pub(super) fn new(
        output: R,
        secrets: &'a [(String, Secret)],
        listener: Option<Listener<'a>>,
    ) -> Self {
        Self { output: BufReader::new(output), secrets, listener, line: Cursor::default() }
    }
}

impl<R: Read> Read for Overheard<'_, R> {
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
                .fold(String::from_utf8_lossy(&bytes).into_owned(), |line, (_, it)| it.scrub(line));
            self.listener.into_iter().for_each(|listener| listener(&line));
            self.line = Cursor::new(line);
        }
        self.line.read(buffer)
    }
}
