//! One running server.

use std::collections::BTreeMap;
use std::process::Stdio;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use base64::prelude::{BASE64_STANDARD, Engine};
use pitcrew_agent_core::{secret, text};
use rmcp::model::{CallToolRequestParams, CallToolResult};
use rmcp::service::{RunningService, ServiceError};
use rmcp::transport::StreamableHttpClientTransport;
use rmcp::transport::async_rw::AsyncRwTransport;
use rmcp::transport::streamable_http_client::StreamableHttpClientTransportConfig;
use rmcp::{RoleClient, ServiceExt};
use serde_json::{Value, json};
use tokio::io::AsyncReadExt;
use tokio::process::{ChildStderr, Command};
use tokio::task::JoinHandle;
use tokio::time::timeout;
use url::Url;

use super::config::{Address, Server};
use super::{Launcher, Tool, ToolReply};
use crate::{Error, rest};

const LAST_WORDS_BYTES: usize = 2000;
const MAX_LINE_BYTES: usize = 32 << 20;
const MAX_TOOL_PAGES: usize = 50;
/// How the servers that never set `isError` begin a failure.
const FAILURES: &[&str] = &["Error:", "Unable to navigate"];

type Service = RunningService<RoleClient, ()>;

/// Dropping it closes the server's input, which ends the server and all that it started.
pub(super) struct Connection {
    pub(super) server: Server,
    pub(super) tools: Vec<Tool>,
    service: Service,
    last_words: StderrTail,
}

/// The end of what a server has written to stderr.
#[derive(Clone, Default)]
struct StderrTail(Arc<Mutex<Vec<u8>>>);

impl Connection {
    /// For a program, `exits` gets a task that ends when that has.
    pub(super) async fn open(
        server: Server,
        launcher: &Launcher,
        exits: &mut Vec<JoinHandle<()>>,
    ) -> Result<Self, Error> {
        let last_words = StderrTail::default();
        let start = async {
            let service = match &server.address {
                Address::Program { words, variables } => {
                    let mut command =
                        Command::from(launcher(words).map_err(|cause| cause.to_string())?);
                    spawn(command.env_clear().envs(variables), &last_words, exits).await?
                }
                Address::Web { url, headers } => connect(url, headers).await?,
            };
            let tools = service
                .list_all_tools_with_max_pages(MAX_TOOL_PAGES)
                .await
                .map_err(|it| it.to_string())?;
            Ok::<_, String>((service, tools.items))
        };
        // A first start may have to download the server.
        let patience = server.timeout * 3;
        let started = timeout(patience, start)
            .await
            .unwrap_or_else(|_| Err(format!("it gave no answer in {patience:?}")));
        let (service, tools) = match started {
            Ok(started) => started,
            Err(cause) => {
                let said = last_words.sentence().await;
                return Err(server.fault(format!(
                    "did not start: {cause}.{said} Check it under `mcpServers` in your config."
                )));
            }
        };
        let tools = tools.into_iter().map(|tool| Tool {
            needs_post: tool.annotations.and_then(|it| it.read_only_hint) != Some(true)
                && !server.approves(&tool.name),
            name: tool.name.into_owned(),
            description: tool.description.unwrap_or_default().into_owned(),
            arguments: json!(tool.input_schema),
        });
        Ok(Self { tools: tools.collect(), server, service, last_words })
    }

    pub(super) fn is_alive(&self) -> bool {
        !self.service.is_transport_closed()
    }

    /// An error means that the server is of no more use.
    pub(super) async fn call(&self, tool: &str, arguments: Value) -> Result<ToolReply, Error> {
        let mut request = CallToolRequestParams::new(tool.to_owned());
        request.arguments = Some(if let Value::Object(arguments) = arguments {
            arguments
        } else {
            Default::default()
        });
        let cause = match timeout(self.server.timeout, self.service.call_tool(request)).await {
            Ok(Ok(result)) => return Ok(self.reply(&result)),
            Ok(Err(ServiceError::McpError(error))) => {
                return Ok(ToolReply {
                    is_error: true,
                    text: self.server.scrub(error.message.into_owned()),
                    ..ToolReply::default()
                });
            }
            Ok(Err(cause)) => {
                format!("stopped during `{tool}` ({cause}).{}", self.last_words.sentence().await)
            }
            Err(_) => {
                format!("gave no answer to `{tool}` in {:?}, its `timeout`.", self.server.timeout)
            }
        };
        Err(self.server.fault(format!("{cause} The next call starts it afresh. If this one may have written, look before you repeat it.")))
    }

    fn reply(&self, result: &CallToolResult) -> ToolReply {
        let texts = result.content.iter().filter_map(|block| Some(block.as_text()?.text.as_str()));
        let structured =
            result.structured_content.as_ref().map(|it| self.server.scrub(it.to_string()));
        let text = Some(self.server.scrub(texts.collect::<Vec<_>>().join("\n")))
            .filter(|it| !it.is_empty());
        let data: Option<Value> =
            [&text, &structured].into_iter().flatten().find_map(|it| serde_json::from_str(it).ok());
        let text = text.or(structured).unwrap_or_default();
        let is_only_error = data
            .as_ref()
            .and_then(Value::as_object)
            .is_some_and(|it| it.len() == 1 && it.get("error").is_some_and(|it| !it.is_null()));
        ToolReply {
            is_error: result.is_error == Some(true)
                || is_only_error
                || FAILURES.iter().any(|it| text.starts_with(it)),
            images: result
                .content
                .iter()
                .filter_map(|block| block.as_image())
                .filter_map(|it| {
                    Some((it.mime_type.clone(), BASE64_STANDARD.decode(&it.data).ok()?))
                })
                .collect(),
            text,
            data,
        }
    }
}

async fn spawn(
    command: &mut Command,
    last_words: &StderrTail,
    exits: &mut Vec<JoinHandle<()>>,
) -> Result<Service, String> {
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut child = command.spawn().map_err(|cause| cause.to_string())?;
    let pipes = child.stdout.take().zip(child.stdin.take()).zip(child.stderr.take());
    let ((stdout, stdin), stderr) = pipes.expect("all three are piped");
    tokio::spawn(last_words.clone().drain(stderr));
    exits.push(tokio::spawn(async move { drop(child.wait().await) }));
    let transport =
        AsyncRwTransport::new_client(stdout, stdin).with_max_line_length(MAX_LINE_BYTES);
    ().serve(transport).await.map_err(|cause| cause.to_string())
}

async fn connect(url: &Url, headers: &BTreeMap<String, String>) -> Result<Service, String> {
    let header =
        |(name, value): (&String, &String)| Some((name.parse().ok()?, value.parse().ok()?));
    let headers = headers
        .iter()
        .map(header)
        .collect::<Option<_>>()
        .ok_or("one of its `headers` is not valid")?;
    let config =
        StreamableHttpClientTransportConfig::with_uri(url.as_str()).custom_headers(headers);
    let client = rest::client(url).map_err(|error| error.to_string())?;
    ().serve(StreamableHttpClientTransport::with_client(client, config))
        .await
        .map_err(|cause| cause.to_string())
}

impl StderrTail {
    /// A server whose stderr is full stands still.
    async fn drain(self, mut stderr: ChildStderr) {
        let mut chunk = [0; 4096];
        while let Ok(length @ 1..) = stderr.read(&mut chunk).await {
            let mut kept = self.0.lock().unwrap_or_else(PoisonError::into_inner);
            kept.extend(&chunk[..length]);
            let surplus = kept.len().saturating_sub(LAST_WORDS_BYTES);
            kept.drain(..surplus);
        }
    }

    async fn sentence(&self) -> String {
        // Its stdout may have closed before its last words were read.
        tokio::time::sleep(Duration::from_millis(50)).await;
        let kept = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let kept = String::from_utf8_lossy(&kept);
        // The first line may be cut, and half a token is not known for one.
        let lines: Vec<_> =
            kept.lines().skip(usize::from(kept.len() >= LAST_WORDS_BYTES)).collect();
        let last =
            text::one_line(&secret::redact(&lines[lines.len().saturating_sub(3)..].join(" ")));
        if last.is_empty() { last } else { format!(" Its last words: {last:?}.") }
    }
}
