//! How to serve, in our own spelling and in that of the servers that pitcrew replaces.

use std::net::IpAddr;
use std::path::PathBuf;

use clap::builder::BoolishValueParser;
use clap::{ArgAction, Args, ValueEnum};

/// How to serve.
#[derive(Debug, Args)]
#[command(next_help_heading = "Serving")]
#[non_exhaustive]
pub struct Serve {
    /// The project for calls that name none.
    #[arg(skip)]
    pub project: Option<PathBuf>,
    /// A folder of Markdown agents, each of which becomes a tool [default: one general agent]
    #[arg(long = "agentsDir", alias = "agents-dir", value_name = "DIR")]
    pub agents_dir: Option<PathBuf>,
    /// Which tools to list
    #[arg(long, default_value = "all")]
    pub tools: ToolSet,
    /// Serve MCP on stdio
    #[arg(long = "enableStdioTransport", alias = "enable-stdio-transport", default_value = "true", value_name = "BOOL",
        action = ArgAction::Set, num_args = 0..=1, default_missing_value = "true", value_parser = BoolishValueParser::new(), hide_possible_values = true)]
    pub stdio: bool,
    /// Serve MCP at /mcp and /sse
    #[arg(long = "enableHttpTransport", alias = "enable-http-transport", default_value = "false", value_name = "BOOL",
        action = ArgAction::Set, num_args = 0..=1, default_missing_value = "true", value_parser = BoolishValueParser::new(), hide_possible_values = true)]
    pub http: bool,
    /// Its port
    #[arg(
        long = "mcpHttpPort",
        alias = "mcp-http-port",
        default_value_t = 3001,
        value_name = "PORT"
    )]
    pub http_port: u16,
    /// Serve each tool as POST /api/TOOL
    #[arg(long = "enableRestServer", alias = "enable-rest-server", default_value = "false", value_name = "BOOL",
        action = ArgAction::Set, num_args = 0..=1, default_missing_value = "true", value_parser = BoolishValueParser::new(), hide_possible_values = true)]
    pub rest: bool,
    /// Its port
    #[arg(
        long = "restHttpPort",
        alias = "rest-http-port",
        default_value_t = 3002,
        value_name = "PORT"
    )]
    pub rest_port: u16,
    /// The address that both listen on
    #[arg(long, default_value = "127.0.0.1", value_name = "IP")]
    pub host: IpAddr,
    /// A name that clients may reach them by, besides localhost (repeatable)
    #[arg(long = "allowHost", alias = "allow-host", value_name = "NAME")]
    pub allowed_hosts: Vec<String>,
    /// A project that their clients may name, besides the server's own (repeatable)
    #[arg(long = "allowProject", alias = "allow-project", value_name = "DIR")]
    pub allowed_projects: Vec<PathBuf>,
    /// Log every call and reply here, redacted
    #[arg(long = "logDir", alias = "log-dir", value_name = "DIR")]
    pub log_dir: Option<PathBuf>,
    /// Matrix Builder's clients name the one that it has
    #[arg(long, value_parser = ["stdio"], hide = true)]
    pub(crate) transport: Option<String>,
}

/// Which tools a server lists.
#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
#[non_exhaustive]
pub enum ToolSet {
    /// The built-in ones, and one for each agent
    All,
    /// The built-in ones, whose `run_agent` reaches every agent
    BuiltIn,
    /// The eight that a ticket needs
    Core,
}
