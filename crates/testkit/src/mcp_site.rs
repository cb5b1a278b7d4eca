use serde_json::{Value, json};

use crate::{Response, Site};

impl Site {
    /// An MCP server over Streamable HTTP. Its `tools` only read unless their names end in `!`, and
    /// `call` gives the result for a tool and its arguments.
    pub fn mcp(
        tools: &'static [&str],
        call: impl Fn(&str, &Value) -> Value + Send + Sync + 'static,
    ) -> Self {
        let tool = |name: &&str| json!({"name": name.trim_end_matches('!'), "description": "A stand-in.", "inputSchema": {"type": "object"}, "annotations": {"readOnlyHint": !name.ends_with('!')}});
        Self::serve(move |request| {
            let (id, params) = (&request.body["id"], &request.body["params"]);
            let result = match request.body["method"].as_str() {
                Some("initialize") => {
                    json!({"protocolVersion": "2025-06-18", "capabilities": {"tools": {}}, "serverInfo": {"name": "stand-in", "version": "0"}})
                }
                Some("tools/list") => json!({"tools": Vec::from_iter(tools.iter().map(tool))}),
                Some("tools/call") => call(params["name"].as_str().unwrap(), &params["arguments"]),
                _ => {
                    return Response::text(
                        if request.method == "POST" { 202 } else { 405 },
                        "text/plain",
                        "",
                    );
                }
            };
            Response::json(200, json!({"jsonrpc": "2.0", "id": id, "result": result}))
        })
    }
}
