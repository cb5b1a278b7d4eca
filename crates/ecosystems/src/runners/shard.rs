//! One share of a test suite that is spread over several machines.
//!
//! The probe's scripts do the splitting. Each test has a key, such as the path of its file from the
//! top of the project. Its hash starts at 0, and each byte of the key makes it
//! `(hash * 65599 + byte) % 2147483647`, which awk and JavaScript can compute exactly. The test
//! belongs to shard `hash % count + 1`, whichever other tests there are.
//!
//! A script leaves its runner unsplit if the project has emptied `PITCREW_SHARD`, or has put its
//! value on the runner's command line.

use std::fmt;
use std::path::Path;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

const MAX_COUNT: u32 = 256;

/// The variable that tells a project's own scripts which shard is running.
pub(super) const VARIABLE: &str = "PITCREW_SHARD";

/// One share of a test suite. `2/8` is the second of eight, and it is stored as that text.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub struct Shard {
    number: u32,
    count: u32,
}

/// Text that names no [`Shard`].
#[derive(Debug, thiserror::Error)]
#[error(
    "`{text}` is not a shard, because {cause}. Write its number and the count of shards, as in `2/8`"
)]
pub struct InvalidShard {
    text: String,
    cause: String,
}

impl Shard {
    /// Which shard this is, from 1 to [`count`](Self::count).
    pub fn number(self) -> u32 {
        self.number
    }

    /// How many shards the suite is split into.
    pub fn count(self) -> u32 {
        self.count
    }

    /// The content of the probe's file [`SHARD`](super::SHARD), for a run in the tree at `top`.
    #[doc(hidden)]
    pub fn record(self, top: &Path) -> String {
        format!("{}\0{}\0{}\0", self.number, self.count, top.display())
    }

    /// The shell line that sets `PITCREW_SHARD`. It must come before the probe's own lines.
    #[doc(hidden)]
    pub fn export(self) -> String {
        format!("export {VARIABLE}={self}\n")
    }
}

impl fmt::Display for Shard {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}/{}", self.number, self.count)
    }
}

impl FromStr for Shard {
    type Err = InvalidShard;

    fn from_str(text: &str) -> Result<Self, InvalidShard> {
        let numbers = text
            .split_once('/')
            .and_then(|(number, count)| Some((number.parse().ok()?, count.parse().ok()?)));
        let cause = match numbers {
            None => "it is not two whole numbers with a `/` between them".to_owned(),
            Some((0, _)) => "shards are numbered from 1".to_owned(),
            Some((_, count)) if count > MAX_COUNT => {
                format!("there can be at most {MAX_COUNT} shards")
            }
            Some((number, count)) if number > count => {
                "its number is greater than the count".to_owned()
            }
            Some((number, count)) => return Ok(Self { number, count }),
        };
        Err(InvalidShard { text: text.to_owned(), cause })
    }
}

impl TryFrom<String> for Shard {
    type Error = InvalidShard;

    fn try_from(text: String) -> Result<Self, InvalidShard> {
        text.parse()
    }
}

impl From<Shard> for String {
    fn from(shard: Shard) -> Self {
        shard.to_string()
    }
}
