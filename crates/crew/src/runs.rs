//! Editors give up on a call after a minute, and some work takes longer.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use tokio::sync::watch;
use tokio::task::AbortHandle;
use tokio::time::{Instant, timeout};

use crate::Error;

const PATIENCE: Duration = Duration::from_secs(45);
/// After this a result that nobody came back for says too little about the present.
const SHELF_LIFE: Duration = Duration::from_secs(300);

/// The calls that are under way, each known by its name and arguments.
#[derive(Debug)]
pub struct Runs<T> {
    runs: Mutex<HashMap<String, Arc<Run<T>>>>,
}

#[derive(Debug)]
struct Run<T> {
    result: watch::Receiver<Option<(T, Instant)>>,
    task: AbortHandle,
}

/// Takes a run off the list, unless the caller has been told to come back for it.
struct Waiter<'a, T> {
    runs: &'a Runs<T>,
    call: &'a str,
    run: Arc<Run<T>>,
    will_return: bool,
}

impl<T: Clone + Send + Sync + 'static> Runs<T> {
    /// The result of `work`, or `None` if it is still running after 45 seconds. The same `call` again
    /// waits for that run and starts no other. When its last waiter is dropped, a run is cancelled.
    pub async fn join(
        &self,
        call: &str,
        work: impl Future<Output = T> + Send + 'static,
    ) -> Result<Option<T>, Error> {
        let mut waiter =
            Waiter { runs: self, call, run: self.start(call, work), will_return: false };
        let mut result = waiter.run.result.clone();
        let Ok(finished) = timeout(PATIENCE, result.wait_for(Option::is_some)).await else {
            waiter.will_return = true;
            return Ok(None);
        };
        self.lock().retain(|_, run| !Arc::ptr_eq(run, &waiter.run));
        Ok(finished.map_err(|_| Error::Interrupted)?.clone().map(|(result, _)| result))
    }

    fn start(&self, call: &str, work: impl Future<Output = T> + Send + 'static) -> Arc<Run<T>> {
        let mut runs = self.lock();
        runs.retain(|_, run| {
            run.result.borrow().as_ref().is_none_or(|it| it.1.elapsed() < SHELF_LIFE)
        });
        let run = runs.entry(call.to_owned()).or_insert_with(|| {
            let (finish, result) = watch::channel(None);
            let task =
                tokio::spawn(
                    async move { finish.send(Some((work.await, Instant::now()))).is_ok() },
                );
            Arc::new(Run { result, task: task.abort_handle() })
        });
        Arc::clone(run)
    }
}

impl<T> Runs<T> {
    fn lock(&self) -> MutexGuard<'_, HashMap<String, Arc<Run<T>>>> {
        self.runs.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl<T> Default for Runs<T> {
    fn default() -> Self {
        Self { runs: Mutex::default() }
    }
}

impl<T> Drop for Waiter<'_, T> {
    fn drop(&mut self) {
        let mut runs = self.runs.lock();
        let is_listed = runs.get(self.call).is_some_and(|run| Arc::ptr_eq(run, &self.run));
        let is_last = Arc::strong_count(&self.run) == 2;
        if is_listed && is_last && !self.will_return {
            runs.remove(self.call);
        }
    }
}

impl<T> Drop for Run<T> {
    fn drop(&mut self) {
        self.task.abort();
    }
}
