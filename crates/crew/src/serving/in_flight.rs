//! Lets a client come back for the result of a slow call.
//!
//! Editors give up on a call after a minute, and some work takes longer.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use tokio::sync::watch;
use tokio::task::AbortHandle;
use tokio::time::{Instant, timeout};

use crate::error::Error;

const MAX_WAIT: Duration = Duration::from_secs(45);
/// A result that nobody has come back for within this time is dropped, since it may be out of date.
const MAX_RESULT_AGE: Duration = Duration::from_secs(300);

/// The calls that are under way, each known by its name and arguments.
#[derive(Debug)]
pub struct CallsInFlight<T> {
    calls: Mutex<HashMap<String, Arc<RunningCall<T>>>>,
}

#[derive(Debug)]
struct RunningCall<T> {
    result: watch::Receiver<Option<(T, Instant)>>,
    task: AbortHandle,
}

/// Takes a run off the list, unless the caller has been told to come back for it.
struct Waiter<'a, T> {
    calls: &'a CallsInFlight<T>,
    call: &'a str,
    run: Arc<RunningCall<T>>,
    will_return: bool,
}

impl<T: Clone + Send + Sync + 'static> CallsInFlight<T> {
    /// The result of `work`, or `None` if it is still running after 45 seconds. The same `call` again
    /// waits for that run and starts no other. When its last waiter is dropped, a run is cancelled.
    pub async fn join(
        &self,
        call: &str,
        work: impl Future<Output = T> + Send + 'static,
    ) -> Result<Option<T>, Error> {
        let mut waiter =
            Waiter { calls: self, call, run: self.start(call, work), will_return: false };
        let mut result = waiter.run.result.clone();
        let Ok(finished) = timeout(MAX_WAIT, result.wait_for(Option::is_some)).await else {
            waiter.will_return = true;
            return Ok(None);
        };
        self.lock().retain(|_, run| !Arc::ptr_eq(run, &waiter.run));
        Ok(finished.map_err(|_| Error::Interrupted)?.clone().map(|(result, _)| result))
    }

    fn start(
        &self,
        call: &str,
        work: impl Future<Output = T> + Send + 'static,
    ) -> Arc<RunningCall<T>> {
        let mut calls = self.lock();
        calls.retain(|_, run| {
            run.result.borrow().as_ref().is_none_or(|it| it.1.elapsed() < MAX_RESULT_AGE)
        });
        let run = calls.entry(call.to_owned()).or_insert_with(|| {
            let (finish, result) = watch::channel(None);
            let task =
                tokio::spawn(
                    async move { finish.send(Some((work.await, Instant::now()))).is_ok() },
                );
            Arc::new(RunningCall { result, task: task.abort_handle() })
        });
        Arc::clone(run)
    }
}

impl<T> CallsInFlight<T> {
    fn lock(&self) -> MutexGuard<'_, HashMap<String, Arc<RunningCall<T>>>> {
        self.calls.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl<T> Default for CallsInFlight<T> {
    fn default() -> Self {
        Self { calls: Mutex::default() }
    }
}

impl<T> Drop for Waiter<'_, T> {
    fn drop(&mut self) {
        let mut calls = self.calls.lock();
        let is_listed = calls.get(self.call).is_some_and(|run| Arc::ptr_eq(run, &self.run));
        let is_last = Arc::strong_count(&self.run) == 2;
        if is_listed && is_last && !self.will_return {
            calls.remove(self.call);
        }
    }
}

impl<T> Drop for RunningCall<T> {
    fn drop(&mut self) {
        self.task.abort();
    }
}
