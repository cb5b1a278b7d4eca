//! A file that is ours alone.

use super::Format;

pub(crate) struct WholeFile(pub(crate) &'static str);

impl Format for WholeFile {
    fn put(&self, _: &str) -> Result<String, String> {
        Ok(self.0.to_owned())
    }

    fn remove(&self, _: &str) -> Result<String, String> {
        Ok(String::new())
    }
}
