use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Instant;

use async_trait::async_trait;

use super::connection::Connection;
use super::{Launcher, Pool, ServerConfig, Tool, ToolCall, ToolPool, ToolReply};
use crate::{Accounts, Call, Error};

/// The servers that one user has configured.
#[derive(Clone)]
pub struct Servers {
    pool: Pool,
    configs: BTreeMap<String, ServerConfig>,
    accounts: Accounts,
    launcher: Launcher,
}

impl Servers {
    /// `configs` by name, to be run in `pool` with what they need of `accounts`.
    pub fn new(
        pool: Pool,
        mut configs: BTreeMap<String, ServerConfig>,
        accounts: Accounts,
        launcher: Launcher,
    ) -> Self {
        configs.retain(|_, config| !config.is_disabled());
        Self { pool, configs, accounts, launcher }
    }

    /// The name of the server that has this preset, or is named after it.
    pub fn of_preset(&self, preset: &str) -> Option<&str> {
        self.configs
            .iter()
            .find(|(name, config)| config.is_preset(name, preset))
            .map(|(name, _)| name.as_str())
    }

    async fn connect(&self, name: &str) -> Result<Arc<Connection>, Error> {
        let config = self.configs.get(name).ok_or_else(|| Error::Server {
            server: name.to_owned(),
            fault: format!(
                "is not configured. Add it to `mcpServers` in your config, which has {:?}.",
                self.names()
            ),
        })?;
        self.pool.connect(config.resolve(name, &self.accounts)?, &self.launcher).await
    }

    async fn attempt(
        &self,
        ToolCall { server, tool, arguments, may_write }: &ToolCall,
    ) -> Result<ToolReply, Error> {
        let connection = self.connect(server).await?;
        let refusal = match connection.tools.iter().find(|it| it.name == *tool) {
            None => format!("has no tool {tool:?}. `downstream_list_tools` lists those it has."),
            Some(known) if known.needs_post && !may_write => format!(
                "may write with `{tool}`, so it was not called. If the user wants that, call again with `post: true`. They can also list it under `approved` in their config."
            ),
            Some(_) => {
                let reply = connection.call(tool, arguments.clone()).await;
                self.pool.release(connection, reply.is_ok()).await;
                return reply;
            }
        };
        Err(connection.server.fault(refusal))
    }

    fn observe(&self, server: &str, what: &str, failure: Option<String>, started: Instant) {
        let detail =
            &failure.as_ref().map_or_else(|| what.to_owned(), |cause| format!("{what}: {cause}"));
        (self.accounts.observer)(Call {
            to: server,
            is_tool: true,
            detail,
            ok: failure.is_none(),
            took: started.elapsed(),
        });
    }
}

#[async_trait]
impl ToolPool for Servers {
    fn names(&self) -> Vec<String> {
        self.configs.keys().cloned().collect()
    }

    async fn tools(&self, server: &str) -> Result<Vec<Tool>, Error> {
        let started = Instant::now();
        let tools = self.connect(server).await.map(|connection| connection.tools.clone());
        self.observe(server, "tools/list", tools.as_ref().err().map(Error::to_string), started);
        tools
    }

    async fn call(&self, call: &ToolCall) -> Result<ToolReply, Error> {
        let started = Instant::now();
        let reply = self.attempt(call).await;
        let failure = reply
            .as_ref()
            .map_or_else(|error| Some(error.to_string()), |it| it.is_error.then(|| it.gist()));
        // The values may hold anything, so only their names are kept.
        let names: Vec<_> = call
            .arguments
            .as_object()
            .into_iter()
            .flatten()
            .map(|(name, _)| name.as_str())
            .collect();
        self.observe(
            &call.server,
            &format!("{}({})", call.tool, names.join(", ")),
            failure,
            started,
        );
        reply
    }
}
