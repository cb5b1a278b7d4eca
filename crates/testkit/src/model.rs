//! A model that follows a script, behind the APIs that the coding programs speak.

use serde_json::{Value, json};

use crate::{Request, Response, Site};

/// One thing that a scripted model does.
#[derive(Clone, Debug)]
pub enum Step {
    /// Runs a shell command.
    Run(String),
    /// Reads a file, by its absolute path.
    Read(String),
    /// Writes a file, by its absolute path.
    Write(String, String),
    /// Calls a tool of the MCP server `pitcrew`.
    Call(&'static str, Value),
    /// Ends its turn with these words.
    Say(&'static str),
    /// Has the API fail with this status.
    Fail(u16),
}

impl Site {
    /// `script` gives the steps for a request's text. Each call that has been answered there moves it on by one.
    pub fn model(script: impl Fn(&str) -> Vec<Step> + Send + Sync + 'static) -> Self {
        Self::serve(move |request| {
            let text = request.body.to_string();
            let done: usize = [
                r#""type":"tool_result""#,
                r#"_call_output""#,
                r#""functionResponse""#,
                r#""role":"tool""#,
            ]
            .iter()
            .map(|it| text.matches(it).count())
            .sum();
            // The programs also ask for titles and the like, with no tools.
            let steps = if request.body["tools"].is_array() { script(&text) } else { Vec::new() };
            match steps.get(done).cloned().unwrap_or(Step::Say("Done.")) {
                Step::Fail(status) => Response::json(
                    status,
                    json!({"error": {"type": "invalid_request_error", "code": status, "message": "scripted failure"}}),
                ),
                step => events(request, step, &format!("call_{done}")),
            }
        })
    }
}

fn events(request: &Request, step: Step, id: &str) -> Response {
    let events = match request.url.path() {
        "/v1/messages" => anthropic(step, id),
        "/v1/responses" => openai(step, id),
        "/v1/chat/completions" => return chat(request, step, id),
        _ => gemini(step),
    };
    let frame = |event: &Value| {
        format!(
            "{}data: {event}\n\n",
            event["type"].as_str().map(|it| format!("event: {it}\n")).unwrap_or_default()
        )
    };
    Response::text(200, "text/event-stream", &events.iter().map(frame).collect::<String>())
}

fn anthropic(step: Step, id: &str) -> Vec<Value> {
    let tool = |name: &str, input: Value| {
        (
            json!({"type": "tool_use", "id": id, "name": name, "input": {}}),
            json!({"type": "input_json_delta", "partial_json": input.to_string()}),
            "tool_use",
        )
    };
    let (block, delta, stop) = match step {
        Step::Read(path) => tool("Read", json!({"file_path": path})),
        Step::Run(command) => tool("Bash", json!({"command": command})),
        Step::Write(path, content) => tool("Write", json!({"file_path": path, "content": content})),
        Step::Call(name, arguments) => tool(&format!("mcp__pitcrew__{name}"), arguments),
        other => (
            json!({"type": "text", "text": ""}),
            json!({"type": "text_delta", "text": words(&other)}),
            "end_turn",
        ),
    };
    let usage = json!({"input_tokens": 100, "output_tokens": 1});
    vec![
        json!({"type": "message_start", "message": {"id": id, "type": "message", "role": "assistant", "model": "claude-sonnet-4-5", "content": [], "usage": usage}}),
        json!({"type": "content_block_start", "index": 0, "content_block": block}),
        json!({"type": "content_block_delta", "index": 0, "delta": delta}),
        json!({"type": "content_block_stop", "index": 0}),
        json!({"type": "message_delta", "delta": {"stop_reason": stop}, "usage": {"output_tokens": 20}}),
        json!({"type": "message_stop"}),
    ]
}

fn openai(step: Step, id: &str) -> Vec<Value> {
    let item = match step {
        Step::Read(path) => return openai(Step::Run(format!("cat {path}")), id),
        Step::Run(command) => {
            json!({"type": "function_call", "call_id": id, "name": "exec_command", "arguments": json!({"cmd": command}).to_string()})
        }
        Step::Write(path, content) => {
            let lines: String = content.lines().map(|line| format!("+{line}\n")).collect();
            json!({"type": "custom_tool_call", "call_id": id, "name": "apply_patch", "input": format!("*** Begin Patch\n*** Add File: {path}\n{lines}*** End Patch\n")})
        }
        Step::Call(name, arguments) => {
            json!({"type": "function_call", "call_id": id, "namespace": "mcp__pitcrew", "name": name, "arguments": arguments.to_string()})
        }
        other => {
            json!({"type": "message", "role": "assistant", "id": id, "content": [{"type": "output_text", "text": words(&other)}]})
        }
    };
    vec![
        json!({"type": "response.created", "response": {"id": id}}),
        json!({"type": "response.output_item.done", "item": item}),
        json!({"type": "response.completed", "response": {"id": id, "usage": {"input_tokens": 100, "output_tokens": 20, "total_tokens": 120}}}),
    ]
}

/// The API that GitPilot and Qwen Code speak. Each is known by the names of its tools.
fn chat(request: &Request, step: Step, id: &str) -> Response {
    let is_qwen = request.body["tools"].to_string().contains("run_shell_command");
    let [run, write, path_field] = match is_qwen {
        true => ["run_shell_command", "write_file", "file_path"],
        false => ["terminal_run", "fs_write", "path"],
    };
    let tool = |name: &str, arguments: Value| {
        let function = json!({"name": name, "arguments": arguments.to_string()});
        let call = json!({"index": 0, "id": id, "type": "function", "function": function});
        (json!({"role": "assistant", "tool_calls": [call]}), "tool_calls")
    };
    let (message, reason) = match step {
        Step::Run(command) => tool(run, json!({"command": command})),
        Step::Write(path, content) => tool(write, json!({path_field: path, "content": content})),
        other => (json!({"role": "assistant", "content": words(&other)}), "stop"),
    };
    let usage = json!({"prompt_tokens": 100, "completion_tokens": 20, "total_tokens": 120});
    let reply = |field: &str| json!({"id": id, "choices": [{"index": 0, field: message, "finish_reason": reason}], "usage": usage});
    match request.body["stream"] == true {
        true => Response::text(
            200,
            "text/event-stream",
            &format!("data: {}\n\ndata: [DONE]\n\n", reply("delta")),
        ),
        false => Response::json(200, reply("message")),
    }
}

fn gemini(step: Step) -> Vec<Value> {
    let tool =
        |name: &str, arguments: Value| json!({"functionCall": {"name": name, "args": arguments}});
    let part = match step {
        Step::Read(path) => tool("read_file", json!({"file_path": path})),
        Step::Run(command) => tool("run_shell_command", json!({"command": command})),
        Step::Write(path, content) => {
            tool("write_file", json!({"file_path": path, "content": content}))
        }
        Step::Call(name, arguments) => tool(&format!("mcp_pitcrew_{name}"), arguments),
        other => json!({"text": words(&other)}),
    };
    let usage =
        json!({"promptTokenCount": 100, "candidatesTokenCount": 20, "totalTokenCount": 120});
    vec![
        json!({"candidates": [{"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}], "usageMetadata": usage}),
    ]
}

fn words(step: &Step) -> &str {
    if let Step::Say(words) = step { words } else { "" }
}

/// The variables that lead Claude Code and Gemini CLI to `model`, with made-up keys. Codex needs [`codex_config`] too.
pub fn model_variables(model: &Site) -> Vec<(&'static str, String)> {
    let keys = ["ANTHROPIC_API_KEY", "GEMINI_API_KEY", "SCRIPTED_KEY"]
        .map(|name| (name, format!("model-{}", crate::services::TOKEN)));
    let places =
        ["ANTHROPIC_BASE_URL", "GOOGLE_GEMINI_BASE_URL"].map(|name| (name, model.url.clone()));
    let manners = [
        ("CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", "1"),
        ("CLAUDE_CODE_MAX_RETRIES", "0"),
        ("GEMINI_MODEL", "gemini-2.5-flash"),
    ];
    keys.into_iter().chain(places).chain(manners.map(|(name, it)| (name, it.to_owned()))).collect()
}

/// The `~/.codex/config.toml` that leads Codex to `model`.
pub fn codex_config(model: &Site) -> String {
    format!(
        "model = \"gpt-5.5\"\nmodel_provider = \"scripted\"\n\n[analytics]\nenabled = false\n\n[features]\nplugins = false\n\n\
         [model_providers.scripted]\nname = \"scripted\"\nbase_url = \"{}/v1\"\nenv_key = \"SCRIPTED_KEY\"\nwire_api = \"responses\"\n\
         request_max_retries = 0\nstream_max_retries = 0\n",
        model.url
    )
}
