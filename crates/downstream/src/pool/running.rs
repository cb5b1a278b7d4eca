//! Which servers are running.

use std::collections::BTreeMap;
use std::io;
use std::process::Command;
use std::sync::{Arc, Mutex, PoisonError, Weak};
use std::time::Duration;

use futures::future::join_all;
use tokio::task::JoinHandle;
use tokio::time::{Instant, sleep_until, timeout};

use super::config::Server;
use super::connection::Connection;
use crate::Error;

const PATIENCE_AT_EXIT: Duration = Duration::from_secs(5);

/// Makes the command for a program and its arguments. It must end, with all that it has started,
/// soon after its input closes.
pub type Launcher = Arc<dyn Fn(&[String]) -> io::Result<Command> + Send + Sync>;

/// The servers that one program has started.
#[derive(Clone, Default)]
pub struct Pool(Arc<Mutex<BTreeMap<String, Arc<Slot>>>>);

/// Each server has its own lock, so that one slow start holds up no other.
type Slot = tokio::sync::Mutex<State>;

#[derive(Default)]
struct State {
    connection: Option<Arc<Connection>>,
    last_use: Option<Instant>,
    exits: Vec<JoinHandle<()>>,
}

impl Pool {
    /// Stops every server, and waits for it to be gone.
    pub async fn shut_down(&self) {
        let slots = std::mem::take(&mut *self.0.lock().unwrap_or_else(PoisonError::into_inner));
        let stop = async |slot: Arc<Slot>| {
            let State { exits, .. } = std::mem::take(&mut *slot.lock().await);
            join_all(exits).await;
        };
        if !slots.is_empty() {
            // One that is still in a call ends when this program does.
            let _ = timeout(PATIENCE_AT_EXIT, join_all(slots.into_values().map(stop))).await;
        }
    }

    pub(super) async fn connect(
        &self,
        server: Server,
        launcher: &Launcher,
    ) -> Result<Arc<Connection>, Error> {
        let slot = self.slot(&server.name);
        let mut state = slot.lock().await;
        state.last_use = Some(Instant::now());
        state.connection.take_if(|it| !it.is_alive() || it.server != server);
        if let Some(connection) = &state.connection {
            return Ok(Arc::clone(connection));
        }
        state.exits.retain(|exit| !exit.is_finished());
        let idle = server.idle;
        let connection = Arc::new(Connection::open(server, launcher, &mut state.exits).await?);
        tokio::spawn(stop_when_idle(Arc::downgrade(&slot), Arc::downgrade(&connection), idle));
        Ok(Arc::clone(state.connection.insert(connection)))
    }

    /// Ends a use of `connection`, which is stopped unless it `is_sound`.
    pub(super) async fn release(&self, connection: Arc<Connection>, is_sound: bool) {
        let slot = self.slot(&connection.server.name);
        let mut state = slot.lock().await;
        state.last_use = Some(Instant::now());
        state.connection.take_if(|it| !is_sound && Arc::ptr_eq(it, &connection));
    }

    fn slot(&self, name: &str) -> Arc<Slot> {
        Arc::clone(
            self.0
                .lock()
                .unwrap_or_else(PoisonError::into_inner)
                .entry(name.to_owned())
                .or_default(),
        )
    }
}

async fn stop_when_idle(
    slot: Weak<Slot>,
    connection: Weak<Connection>,
    idle: Duration,
) -> Option<()> {
    let mut due = Instant::now() + idle;
    loop {
        sleep_until(due).await;
        let slot = slot.upgrade()?;
        let mut state = slot.lock().await;
        let current =
            state.connection.as_ref().filter(|it| Arc::as_ptr(it) == connection.as_ptr())?;
        let is_in_use = Arc::strong_count(current) > 1;
        due = if is_in_use { Instant::now() } else { state.last_use? } + idle;
        if due <= Instant::now() {
            state.connection = None;
        }
    }
}
