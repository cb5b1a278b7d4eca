use std::path::PathBuf;

use pitcrew_crew::RulesQuery;
use rmcp::handler::server::wrapper::Parameters;
use rmcp::{tool, tool_router};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::server::{Reply, Server};

#[derive(Deserialize, JsonSchema)]
struct Show {
    /// For the files that this ticket names
    ticket: Option<String>,
    /// For these files or folders
    paths: Option<Vec<String>>,
    #[serde(rename = "rulesFiles")]
    rules_files: Option<Vec<String>>,
    project_path: Option<PathBuf>,
}

#[derive(Deserialize, JsonSchema)]
struct Capture {
    /// One sentence, at most 300 characters
    rule: String,
    /// Regular expression for a line of code that breaks the rule
    pattern: Option<String>,
    project_path: Option<PathBuf>,
}

#[derive(Deserialize, JsonSchema)]
struct List {
    project_path: Option<PathBuf>,
}

#[derive(Deserialize, JsonSchema)]
struct Remove {
    /// Such as R3
    id: String,
    project_path: Option<PathBuf>,
}

#[tool_router(router = rule_tools, vis = "pub(super)")]
impl Server {
    /// Show which of the team's rules apply, why, and what else exists.
    #[tool(annotations(read_only_hint = true, open_world_hint = false))]
    async fn show_rules(&self, Parameters(call): Parameters<Show>) -> Reply {
        let mut query = RulesQuery::default();
        query.ticket = call.ticket;
        query.paths = call.paths.unwrap_or_default();
        query.rules_files = call.rules_files.unwrap_or_default();
        let rest = "Open the files, or run `pitcrew rules`.";
        self.on(call.project_path, rest, |project| async move { project.show_rules(query).await })
            .await
    }

    /// Save the user's correction as a rule for every later plan. Past 50 rules the least used is dropped.
    #[tool(annotations(
        read_only_hint = false,
        destructive_hint = true,
        idempotent_hint = false,
        open_world_hint = false
    ))]
    async fn capture_behavior_feedback(&self, Parameters(call): Parameters<Capture>) -> Reply {
        let Capture { rule, pattern, project_path } = call;
        self.on(project_path, "", |project| async move { project.teach(rule, pattern).await }).await
    }

    /// List the learned rules with their ids.
    #[tool(annotations(read_only_hint = true, open_world_hint = false))]
    async fn list_behavior_rules(&self, Parameters(call): Parameters<List>) -> Reply {
        let rest = "`pitcrew rules --learned` prints them all.";
        self.on(call.project_path, rest, |project| async move { project.learned_rules().await })
            .await
    }

    /// Remove a learned rule.
    #[tool(annotations(
        read_only_hint = false,
        destructive_hint = true,
        idempotent_hint = true,
        open_world_hint = false
    ))]
    async fn remove_behavior_rule(&self, Parameters(call): Parameters<Remove>) -> Reply {
        self.on(call.project_path, "", |project| async move { project.forget(call.id).await }).await
    }
}
