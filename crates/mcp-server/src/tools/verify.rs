use std::path::PathBuf;

use pitcrew_crew::VerifyRequest;
use rmcp::handler::server::wrapper::Parameters;
use rmcp::{tool, tool_router};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::server::{Reply, Server};

#[derive(Deserialize, JsonSchema)]
struct Verify {
    /// Branch that the change goes into
    base: Option<String>,
    /// Key, or path of a spec
    ticket: Option<String>,
    /// The ticket itself, if the user pasted it
    text: Option<String>,
    /// Let no doubt pass
    strict: Option<bool>,
    project_path: Option<PathBuf>,
}

#[tool_router(router = verify_tools, vis = "pub(super)")]
impl Server {
    /// Judge the checked-out branch, committed or not, by its tests. Needs no ticket, and changes nothing.
    #[tool(annotations(
        read_only_hint = false,
        destructive_hint = false,
        idempotent_hint = true,
        open_world_hint = true
    ))]
    async fn verify(&self, Parameters(call): Parameters<Verify>) -> Reply {
        let mut request = VerifyRequest::default();
        request.base = call.base;
        request.ticket = call.ticket;
        request.text = call.text;
        request.strict = call.strict == Some(true);
        self.on_as_json(call.project_path, async |project| project.verify(request).await).await
    }
}
