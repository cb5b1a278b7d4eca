//! What earlier commits say about a file.

use foldhash::HashMap;

use crate::Cache;
use crate::query::Query;

const FILE: &str = "history";
const VOTERS: usize = 30;
const HALF_LIFE_COMMITS: f32 = 20.0;
/// A commit with more files than this is a sweeping change, and says nothing about any one of them.
const MAX_FILES: usize = 20;
const MAX_MESSAGE_BYTES: usize = 1000;

/// A repository's log.
pub trait History: Sync {
    /// Changes whenever [`commits`](Self::commits) would.
    fn version(&self) -> String;

    /// The message and the files of each recent commit, newest first.
    fn commits(&self) -> Vec<(String, Vec<String>)>;
}

#[derive(Default)]
pub(crate) struct Log(Vec<(String, Vec<String>)>);

impl Log {
    pub(crate) fn of(history: &dyn History, cache: Option<&Cache>) -> Self {
        let version = history.version();
        let cached =
            cache.and_then(|cache| serde_json::from_slice::<(String, _)>(&cache.load(FILE)?).ok());
        if let Some((_, commits)) = cached.filter(|(then, _)| *then == version) {
            return Self(commits);
        }
        let mut commits = history.commits();
        commits.retain(|(_, files)| files.len() <= MAX_FILES);
        commits.iter_mut().for_each(|(message, _)| {
            message.truncate(message.floor_char_boundary(MAX_MESSAGE_BYTES))
        });
        cache.inspect(|cache| {
            cache.save(FILE, serde_json::json!([version, commits]).to_string().into())
        });
        Self(commits)
    }

    /// The commits whose messages are most like `query` vote for their files.
    pub(crate) fn similar(&self, query: &Query<'_>) -> HashMap<&str, f32> {
        let scores =
            query.score(&query.count_in(self.0.iter().map(|(message, _)| message.as_str())));
        let mut voters: Vec<_> = scores.into_iter().enumerate().collect();
        voters.sort_by(|a, b| b.1.total_cmp(&a.1));
        self.vote(voters.into_iter().take(VOTERS).map(|(at, score)| (at, score * score)))
    }

    pub(crate) fn recent(&self) -> HashMap<&str, f32> {
        self.vote((0..self.0.len()).map(|at| (at, 0.5_f32.powf(at as f32 / HALF_LIFE_COMMITS))))
    }

    fn vote(&self, voters: impl Iterator<Item = (usize, f32)>) -> HashMap<&str, f32> {
        let mut votes = HashMap::default();
        for (at, weight) in voters {
            let files = &self.0[at].1;
            files.iter().for_each(|file| {
                *votes.entry(file.as_str()).or_default() += weight / (files.len() as f32).sqrt()
            });
        }
        votes
    }
}
