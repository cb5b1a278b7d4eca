//! A look at a page, through Chrome DevTools MCP.

use serde::Serialize;
use serde_json::{Value, json};
use url::Url;

use super::{ToolCall, ToolPool, ToolReply};
use crate::{Error, rest};

const LOAD_MS: u64 = 20_000;

/// What a page did when it was opened.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Visit {
    /// Its address.
    pub url: String,
    /// The errors in its console, uncaught ones too.
    pub console_errors: Vec<String>,
    /// Each request that failed, after its status.
    pub failed_requests: Vec<String>,
    /// What it looked like, as a PNG.
    #[serde(skip)]
    pub screenshot: Option<Vec<u8>>,
}

/// Opens `url`, which must be on this machine, in the browser of `server`.
pub async fn visit(pool: &dyn ToolPool, server: &str, url: &str) -> Result<Visit, Error> {
    let is_local = |url: &Url| matches!(url.scheme(), "http" | "https") && rest::is_loopback(url);
    let url = Url::parse(url).ok().filter(is_local).ok_or_else(|| Error::Setting {
        setting: "`previewUrl`".to_owned(),
        fault: "is not on this machine. Write it like http://localhost:3000/cart.".to_owned(),
    })?;
    let fault = |fault: String| Error::Server { server: server.to_owned(), fault };
    let call = async |tool: &str, arguments: Value| match pool
        .call(&ToolCall::new(server, tool, arguments).may_write(true))
        .await?
    {
        reply if reply.is_error => Err(fault(format!(
            "says {:?}. Is the preview running, and the browser installed?",
            reply.gist()
        ))),
        reply => Ok(reply),
    };

    let opened = call("new_page", json!({"url": url.as_str(), "timeout": LOAD_MS})).await?;
    let page = items(&opened, "pages")
        .find(|page| page["selected"] == true)
        .map(|page| json!({"pageId": page["id"]}));
    let page = page.ok_or_else(|| {
        fault("named no page. Start it with --experimentalStructuredContent.".to_owned())
    })?;
    let seen = tokio::try_join!(
        call("take_screenshot", page.clone()),
        call("list_console_messages", json!({"pageId": page["pageId"], "types": ["error"]})),
        call("list_network_requests", page.clone()),
    );
    // A page that stays open only takes up memory until the server is idle.
    let _ = call("close_page", page).await;
    let (picture, console, network) = seen?;

    let text = |value: &Value| value.as_str().unwrap_or_default().to_owned();
    let has_failed = |request: &&Value| {
        let status = text(&request["status"]);
        // A browser asks for an icon whether or not the page has one.
        status.parse().map_or(status != "pending", |code: u16| code >= 400)
            && !text(&request["url"]).ends_with("/favicon.ico")
    };
    let errors = items(&console, "consoleMessages").map(|message| text(&message["text"]));
    Ok(Visit {
        url: url.into(),
        // Those are among the requests, where they have an address.
        console_errors: errors
            .filter(|error| !error.starts_with("Failed to load resource"))
            .collect(),
        failed_requests: items(&network, "networkRequests")
            .filter(has_failed)
            .map(|it| {
                format!("{} {} {}", text(&it["status"]), text(&it["method"]), text(&it["url"]))
            })
            .collect(),
        screenshot: picture.images.into_iter().next().map(|(_, png)| png),
    })
}

fn items<'a>(reply: &'a ToolReply, name: &'a str) -> impl Iterator<Item = &'a Value> {
    reply.data.iter().filter_map(move |data| data[name].as_array()).flatten()
}
