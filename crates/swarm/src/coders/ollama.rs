//! Runs an agent with a local model in Ollama.
//!
//! Small models cannot call tools. So the model returns its files as JSON, and the environment
//! writes those that are allowed. The model is told about the others, and may try again.

use std::env;

use async_trait::async_trait;
use pitcrew_agent_core::{template, text};
use reqwest::{Client, Url};
use serde::Deserialize;
use serde_json::{Value, json};

use super::program::count;
use super::{Coder, CoderConfig, Ending, Report, Task};
use crate::{Environment, Error};

const NAME: &str = "ollama";
const USUAL_HOST: &str = "127.0.0.1";
const USUAL_PORT: u16 = 11434;
/// The context is sized in steps of this. Ollama's default is too short for a plan, and it would
/// silently drop the start of the prompt.
const LEAST_CONTEXT_TOKENS: usize = 4096;
const ANSWER_TOKENS: usize = 4096;
/// A model that has been told twice why a file is refused will not do better.
const MAX_ATTEMPTS: u32 = 3;
/// A model with fewer parameters than this copies the code in a prompt, and loses sight of the
/// goal.
const TINY_PARAMETERS: u64 = 1_000_000_000;

pub(super) struct Ollama;

#[derive(Deserialize)]
struct FilesReply {
    files: Vec<File>,
}

#[derive(Deserialize)]
struct File {
    path: String,
    /// A model writes fields in the order of their names or of the schema. This is called `text` so
    /// that the model chooses the path first either way.
    #[serde(rename = "text", alias = "content")]
    content: String,
}

#[async_trait]
impl Coder for Ollama {
    fn name(&self) -> &'static str {
        NAME
    }

    async fn find(&self, config: &CoderConfig) -> Result<String, Error> {
        let url = address(config)?;
        let asked = client(&url)?
            .get(format!("{url}api/version"))
            .timeout(std::time::Duration::from_secs(5))
            .send()
            .await;
        asked.and_then(reqwest::Response::error_for_status).map(|_| url.to_string()).map_err(|_| {
            Error::Unfit(format!("Ollama does not answer at {url}. Install it from ollama.com and run `ollama serve`, or set OLLAMA_HOST."))
        })
    }

    fn would_call_unnamed_server(&self) -> bool {
        host_variable().is_none()
    }

    fn admit(&self, task: &Task<'_>) -> Result<(), Error> {
        task.must_be_portable(NAME)?;
        let refuse = |field, why: &str| Err(Error::unhonoured(NAME, field, why));
        match task
            .agent
            .tools
            .only
            .iter()
            .flatten()
            .find(|tool| !["Write", "Edit"].contains(&tool.as_str()))
        {
            Some(tool) => refuse("tools", &format!("it can only write files, and has no {tool}")),
            None if task.model().is_none() => refuse(
                "model",
                "it has no default, so one must be named, here or as `runners.ollama.model`",
            ),
            None => Ok(()),
        }
    }

    async fn run(&self, task: &Task<'_>, environment: &dyn Environment) -> Result<Report, Error> {
        let url = self.find(task.config).await?;
        let mut report = Report { cost_usd: Some(0.0), ..Report::default() };
        match tokio::time::timeout(task.deadline(), converse(task, environment, &url, &mut report))
            .await
        {
            Ok(Ok(())) => {}
            Ok(Err(cause)) => report.end(Ending::Failed, format!("Ollama failed: {cause}")),
            Err(_) => report.run_out_of_time(task),
        }
        Ok(report)
    }
}

async fn converse(
    task: &Task<'_>,
    environment: &dyn Environment,
    url: &str,
    report: &mut Report,
) -> Result<(), String> {
    let agent = task.agent;
    let writes = agent.mode.may_write() && agent.tools.permits("Write");
    let system =
        format!("{}\n\n{}", task.instructions(), if writes { template!("files.md") } else { "" });
    let mut messages = match task.goal {
        Some(goal) if is_tiny_model(task, url).await == Some(true) => {
            environment.progress("The model is tiny, so it gets the goal without rules or context");
            vec![json!({"role": "user", "content": goal})]
        }
        _ => vec![
            json!({"role": "system", "content": system.trim()}),
            json!({"role": "user", "content": task.prompt}),
        ],
    };
    let mut written = Vec::new();
    while report.turns < agent.max_turns.min(MAX_ATTEMPTS) {
        environment.progress("Asking the model");
        let answer = chat(task, url, &messages, writes, report).await?;
        if !writes {
            report.end(Ending::Answered, answer);
            return Ok(());
        }
        let mut complaints = Vec::new();
        match serde_json::from_str::<FilesReply>(&answer) {
            Err(cause) => {
                complaints.push(format!("That is not the JSON that was asked for: {cause}."))
            }
            Ok(FilesReply { files }) => {
                for File { path, content } in files {
                    let result = environment.write(&path, &content);
                    let path = text::clip(&text::one_line(&path), 160).into_owned();
                    environment.progress(&format!(
                        "{}Write {path}",
                        if result.is_ok() { "" } else { "Denied: " }
                    ));
                    match result {
                        Ok(()) => written.push(path),
                        Err(why) => {
                            complaints.push(format!("{path} was not written: {why}"));
                            report.denied.push(format!("Write {path}"));
                        }
                    }
                }
            }
        }
        if complaints.is_empty() {
            report.end(
                Ending::Answered,
                format!(
                    "Wrote {}.",
                    if written.is_empty() { "nothing".to_owned() } else { written.join(", ") }
                ),
            );
            return Ok(());
        }
        messages.extend([
            json!({"role": "assistant", "content": answer}),
            json!({"role": "user", "content": complaints.join("\n")}),
        ]);
    }
    report.end(
        Ending::TurnLimit,
        format!(
            "After {} turns, not all that it wrote was allowed. Try a larger model.",
            report.turns
        ),
    );
    Ok(())
}

async fn is_tiny_model(task: &Task<'_>, url: &str) -> Option<bool> {
    let request = client(&url.parse().ok()?).ok()?.post(format!("{url}api/show"));
    let model: Value =
        request.json(&json!({"model": task.model()})).send().await.ok()?.json().await.ok()?;
    Some(model["model_info"]["general.parameter_count"].as_u64()? < TINY_PARAMETERS)
}

async fn chat(
    task: &Task<'_>,
    url: &str,
    messages: &[Value],
    wants_files: bool,
    report: &mut Report,
) -> Result<String, String> {
    // Code has more tokens to the character than prose.
    let needed = 2 * text::estimate_tokens(&Value::from(messages).to_string()) + ANSWER_TOKENS;
    let options = json!({"temperature": 0, "num_predict": ANSWER_TOKENS, "num_ctx": needed.next_multiple_of(LEAST_CONTEXT_TOKENS)});
    let mut request =
        json!({"model": task.model(), "messages": messages, "stream": false, "options": options});
    if wants_files {
        // Left to itself, a small model takes the project's own folder for the file.
        let path = json!({"type": "string", "pattern": r#"^[^/"\\][^"\\]*$"#});
        let file = json!({"type": "object", "properties": {"path": path, "text": {"type": "string"}}, "required": ["path", "text"]});
        request["format"] = json!({"type": "object", "properties": {"files": {"type": "array", "items": file}}, "required": ["files"]});
    }
    let client =
        client(&address(task.config).map_err(|it| it.to_string())?).map_err(|it| it.to_string())?;
    let response = client
        .post(format!("{url}api/chat"))
        .json(&request)
        .send()
        .await
        .map_err(|it| it.without_url().to_string())?;
    let status = response.status();
    let reply: Value = response.json().await.map_err(|cause| {
        format!("its answer ({status}) cannot be read: {}", cause.without_url())
    })?;
    if !status.is_success() || reply["error"].is_string() {
        let fix = if status == 404 {
            format!(" Run `ollama pull {}`.", task.model().unwrap_or_default())
        } else {
            String::new()
        };
        return Err(format!("{status}, {}.{fix}", reply["error"]));
    }
    report.turns += 1;
    report.input_tokens += count(&reply["prompt_eval_count"]);
    report.output_tokens += count(&reply["eval_count"]);
    if reply["done_reason"] == "length" {
        return Err(format!(
            "its answer was cut off at {ANSWER_TOKENS} tokens. Ask for less at a time."
        ));
    }
    Ok(reply["message"]["content"].as_str().unwrap_or_default().to_owned())
}

/// The server's address. `OLLAMA_HOST` comes before the config, and is read as Ollama reads it.
fn address(config: &CoderConfig) -> Result<Url, Error> {
    let given = host_variable().or(config.url.clone());
    let given = given
        .as_deref()
        .unwrap_or(USUAL_HOST)
        .trim()
        .trim_end_matches('/')
        .replace("0.0.0.0", USUAL_HOST);
    let url = match () {
        () if given.contains("://") => format!("{given}/"),
        () if given.contains(':') => format!("http://{given}/"),
        () => format!("http://{given}:{USUAL_PORT}/"),
    };
    url.parse().map_err(|_| {
        Error::Unfit("OLLAMA_HOST is no address. Write it like 127.0.0.1:11434.".to_owned())
    })
}

fn host_variable() -> Option<String> {
    env::var("OLLAMA_HOST").ok().filter(|it| !it.trim().is_empty())
}

fn client(url: &Url) -> Result<Client, Error> {
    let client = if url.scheme() == "http" {
        Client::builder().no_proxy().tls_certs_only([])
    } else {
        Client::builder()
    };
    client.build().map_err(|cause| Error::Unfit(format!("TLS cannot be set up: {cause}")))
}
