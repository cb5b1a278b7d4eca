//! An issue as Jira's REST API returns it: version 2 with wiki markup, or version 3 with ADF.

use std::collections::BTreeMap;

use pitcrew_agent_core::{Document, Ticket, TicketKey};
use serde::Deserialize;
use serde_json::Value;

/// What teams call the custom field that holds criteria.
const CRITERIA_FIELDS: &[&str] =
    &["acceptance crit", "akzeptanzkrit", "conditions of satisfaction"];

#[derive(Deserialize)]
pub(crate) struct Issue {
    pub(crate) key: Option<String>,
    pub(super) fields: BTreeMap<String, Value>,
    /// The display name of each field, present with `expand=names`.
    #[serde(default)]
    pub(super) names: BTreeMap<String, String>,
}

pub(crate) fn parse(json: &str) -> Result<Issue, String> {
    serde_json::from_str(json).map_err(|cause| {
        format!("{cause}. Save the issue as Jira's /rest/api/3/issue/KEY?expand=names returns it.")
    })
}

impl Issue {
    pub(crate) fn into_ticket(self, key: TicketKey) -> Ticket {
        let field = |name| self.fields.get(name).unwrap_or(&Value::Null);
        let list = |name| field(name).as_array().into_iter().flatten();
        let owned = |value: &Value| value.as_str().map(str::to_owned);

        let mut body = rich_text(field("description"));
        for (id, value) in &self.fields {
            if holds_criteria(self.names.get(id).unwrap_or(id)) {
                let criteria = rich_text(value);
                if !criteria.lines().is_empty() {
                    body.append("Acceptance criteria", criteria);
                }
            }
        }
        let mut ticket = Ticket::new(key, field("summary").as_str().unwrap_or_default(), body);
        ticket.kind = owned(&field("issuetype")["name"]);
        ticket.labels = list("labels").filter_map(owned).collect();
        ticket.attachments =
            list("attachment").filter_map(|file| owned(&file["filename"])).collect();
        ticket.related = list("issuelinks").filter_map(relation).collect();
        ticket
    }
}

pub(super) fn holds_criteria(field: &str) -> bool {
    let name = field.to_lowercase();
    CRITERIA_FIELDS.iter().any(|known| name.contains(known))
}

/// Such as `is blocked by SHOP-7 (Done): Coupon table`.
fn relation(link: &Value) -> Option<String> {
    let way = if link["inwardIssue"].is_object() { "inward" } else { "outward" };
    let other = &link[format!("{way}Issue")];
    let [how, status, title] =
        [&link["type"][way], &other["fields"]["status"]["name"], &other["fields"]["summary"]]
            .map(|it| it.as_str().unwrap_or("?"));
    Some(format!("{how} {} ({status}): {title}", other["key"].as_str()?))
}

pub(super) fn rich_text(value: &Value) -> Document {
    match value {
        Value::String(text) => Document::from_wiki(text),
        // Checklist add-ons keep a list of items, some of which only head a group of others.
        Value::Array(items) => {
            let items = items.iter().filter(|item| item["isHeader"] != true);
            let texts = items.filter_map(|item| item.as_str().or(item["name"].as_str()));
            Document::from_wiki(&texts.map(|text| format!("* {text}\n")).collect::<String>())
        }
        _ => Document::from_adf(value),
    }
}
