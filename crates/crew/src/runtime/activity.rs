//! What this process is running now, for whoever waits for it.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::{Arc, Mutex, PoisonError, Weak};
use std::time::{Duration, Instant};

use pitcrew_agent_core::{TicketKey, secret, text};
use pitcrew_storage::{Format, Store};
use serde::{Deserialize, Serialize};

const MAX_LABEL_CHARS: usize = 120;
const MAX_NAMED: usize = 3;
const MAX_REMEMBERED: usize = 200;
/// Nobody is told of a run that is shorter.
const LEAST_REMEMBERED: Duration = Duration::from_secs(1);

static UNDER_WAY: Mutex<Vec<Weak<Activity>>> = Mutex::new(Vec::new());

/// One run. It is listed until it is dropped.
pub(crate) struct Activity {
    ticket: Option<TicketKey>,
    label: String,
    started: Instant,
    last_time: Option<u64>,
    times: Store<Times>,
}

/// How many seconds each of a project's runs took the last time, by its label.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct Times {
    seconds: BTreeMap<String, u64>,
}

impl Format for Times {
    const VERSION: u32 = 1;
}

/// Says which commands are running, how far each is, and how long it took the last time.
#[doc(hidden)]
pub fn activity() -> Option<String> {
    let under_way = UNDER_WAY.lock().unwrap_or_else(PoisonError::into_inner);
    let listed = under_way.iter().filter_map(Weak::upgrade).take(MAX_NAMED);
    let mut described: Vec<_> = listed.map(|it| it.describe()).collect();
    described.dedup();
    (!described.is_empty()).then(|| described.join("; "))
}

impl Activity {
    /// `folder` is the project's own among the caches.
    pub(crate) fn begin(folder: &Path, ticket: Option<&TicketKey>, label: &str) -> Arc<Self> {
        let label =
            text::clip(&text::one_line(&secret::redact(label)), MAX_LABEL_CHARS).into_owned();
        let times = Store::<Times>::at(folder.join("times.json"));
        let last_time = times.load().unwrap_or_default().seconds.remove(&label);
        let activity = Arc::new(Self {
            ticket: ticket.cloned(),
            label,
            started: Instant::now(),
            last_time,
            times,
        });
        let mut under_way = UNDER_WAY.lock().unwrap_or_else(PoisonError::into_inner);
        under_way.retain(|it| it.strong_count() > 0);
        under_way.push(Arc::downgrade(&activity));
        activity
    }

    /// Remembers that the run came to its end in this time.
    pub(crate) fn finish(&self, took: Duration) {
        if took < LEAST_REMEMBERED {
            return;
        }
        // The times only make a message better.
        let _ = self.times.update(|times| {
            if times.seconds.len() >= MAX_REMEMBERED {
                times.seconds.clear();
            }
            times.seconds.insert(self.label.clone(), took.as_secs());
        });
    }

    fn describe(&self) -> String {
        let ticket = self.ticket.as_ref().map(|key| format!("{key}, ")).unwrap_or_default();
        let last_time = self.last_time.map(|it| format!(" (last time it took {it} s)"));
        let (label, seconds) = (&self.label, self.started.elapsed().as_secs());
        format!("{ticket}{label}, at {seconds} s{}", last_time.unwrap_or_default())
    }
}
