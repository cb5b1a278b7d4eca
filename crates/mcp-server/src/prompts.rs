//! `do` as a prompt, which editors offer as a slash command.

use rmcp::ErrorData;
use rmcp::model::{
    GetPromptRequestParams, GetPromptResult, Prompt, PromptArgument, PromptMessage, Role,
};

const NAME: &str = "do";

pub(crate) fn list() -> Vec<Prompt> {
    let ticket = PromptArgument::new("ticket")
        .with_description("Its key, such as PROJ-142")
        .with_required(true);
    vec![Prompt::new(NAME, Some("Take a ticket to a checked change"), Some(vec![ticket]))]
}

pub(crate) fn get(request: &GetPromptRequestParams) -> Result<GetPromptResult, ErrorData> {
    let ticket =
        request.arguments.as_ref().and_then(|it| it.get("ticket")).filter(|_| request.name == NAME);
    let ticket = ticket.ok_or_else(|| {
        ErrorData::invalid_params("The one prompt is `do`, and it takes a `ticket`.", None)
    })?;
    let text = format!(
        "Call pitcrew's `do` tool with the ticket {ticket}, and follow the last line of each reply."
    );
    Ok(GetPromptResult::new(vec![PromptMessage::new_text(Role::User, text)]))
}
