//! Jira's REST API behind the tools of `@aashari/mcp-server-atlassian-jira`.

use futures::future::try_join_all;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value, json};

use super::issue::{Issue, holds_criteria};
use crate::pool::{Servers, ToolCall};
use crate::rest::Query;
use crate::{Error, ToolPool};

/// The server cuts a reply near 40,000 characters, so no call asks for more than one long field.
const FIELD_GROUPS: &[&str] = &["summary,labels,issuetype,attachment,issuelinks", "description"];
/// JMESPath cannot fold letter case. This only has to keep the list short.
const LIKELY_FIELDS: &str = "[?contains(name,'riteri')||contains(name,'RITERI')||contains(name,'atisfaction')].{id:id,name:name}";
/// As one string the JSON is not indented, which leaves room for five times the text.
const COMPACT: &str = "to_string(@)";

pub(super) struct Passthrough {
    pub(super) servers: Servers,
    pub(super) server: String,
}

#[derive(Deserialize)]
struct Field {
    id: String,
    name: String,
}

impl Passthrough {
    pub(super) async fn issue(&self, path: &str) -> Result<Issue, Error> {
        let part = async |fields: &str| self.get::<Issue>(path, &[("fields", fields)]).await;
        let criteria = async {
            let mut fields: Vec<Field> = self.read("rest/api/3/field", &[], LIKELY_FIELDS).await?;
            fields.retain(|field| holds_criteria(&field.name));
            let parts = try_join_all(fields.iter().map(|field| part(&field.id))).await?;
            Ok((fields, parts))
        };
        let (usual, (fields, custom)) =
            tokio::try_join!(try_join_all(FIELD_GROUPS.iter().map(|it| part(it))), criteria)?;
        Ok(Issue {
            key: None,
            fields: usual.into_iter().chain(custom).flat_map(|part| part.fields).collect(),
            names: fields.into_iter().map(|field| (field.id, field.name)).collect(),
        })
    }

    pub(super) async fn get<T: DeserializeOwned>(
        &self,
        path: &str,
        query: Query<'_>,
    ) -> Result<T, Error> {
        self.read(path, query, COMPACT).await
    }

    pub(super) async fn post(&self, path: &str, body: &Value) -> Result<(), Error> {
        self.call("jira_post", json!({"path": format!("/{path}"), "body": body})).await.map(drop)
    }

    async fn read<T: DeserializeOwned>(
        &self,
        path: &str,
        query: Query<'_>,
        filter: &str,
    ) -> Result<T, Error> {
        let query: Map<_, _> =
            query.iter().map(|&(name, value)| (name.to_owned(), value.into())).collect();
        let arguments = json!({"path": format!("/{path}"), "queryParams": query, "jq": filter, "outputFormat": "json"});
        let text = self.call("jira_get", arguments).await?;
        let json = serde_json::from_str(&text).unwrap_or(text);
        serde_json::from_str(&json).map_err(|cause| {
            self.fault(format!("gave a cut or broken reply for /{path} ({cause}). Set JIRA_URL to read Jira directly."))
        })
    }

    async fn call(&self, tool: &str, arguments: Value) -> Result<String, Error> {
        let reply = self
            .servers
            .call(&ToolCall::new(&self.server, tool, arguments).may_write(true))
            .await?;
        if reply.is_error {
            Err(self.fault(format!("says {:?}.", reply.gist())))
        } else {
            Ok(reply.text)
        }
    }

    fn fault(&self, fault: String) -> Error {
        Error::Server { server: self.server.clone(), fault }
    }
}
