//! The private network, or a port that is taken, as the cause of a failure.

use std::net::{Ipv4Addr, TcpListener};

use pitcrew_agent_core::text;
use pitcrew_ecosystems::regex;

use super::LikelyCause;
use crate::Job;
use crate::confine::Profile;

const MAX_NAMED: usize = 5;
const NO_ROUTE: &str = r"(?i)network is unreachable|ENETUNREACH|EAI_AGAIN|temporary failure in name resolution|could not resolve host|UnknownHostException";
const REFUSED: &str = r"(?i)connection refused|ECONNREFUSED";
const PORT: &str = r"(?:(?:localhost|127\.0\.0\.1|::1\]?):|port )([0-9]{2,5})\b";
const PORT_TAKEN: &str = r"(?i)EADDRINUSE|address already in use";

/// `refusals` has a line for each server that the proxy refused.
pub(super) fn refused_host(job: &Job<'_>, refusals: &str) -> Option<LikelyCause> {
    let mut hosts: Vec<_> = refusals.lines().collect();
    hosts.sort_unstable();
    hosts.dedup();
    hosts.truncate(MAX_NAMED);
    let first = hosts.first()?;
    let cause = format!(
        "The network is private, and the run was refused {}.",
        text::listed(&hosts, MAX_NAMED)
    );
    Some(LikelyCause::with_setting(job, cause, first, &format!("`sandbox.hosts` to {hosts:?}")))
}

pub(super) fn in_output(job: &Job<'_>, profile: &Profile, lines: &[&str]) -> Option<LikelyCause> {
    let matching = |pattern| {
        let pattern = regex(pattern);
        lines.iter().filter(move |line| pattern.is_match(line))
    };
    let Some(network) = &profile.network else {
        return matching(PORT_TAKEN).next().map(|_| LikelyCause {
            cause: "A port that the run needs is in use.".to_owned(),
            remedy: "If the tests do not take it twice themselves, end the program that has it. Or have them listen on $PITCREW_PORT, or have the user set `sandbox.network` to \"private\".".to_owned(),
        });
    };
    let port_pattern = regex(PORT);
    let mut ports =
        matching(REFUSED).filter_map(|line| port_pattern.captures(line)?[1].parse().ok());
    let is_served_outside = |port: &u16| {
        !network.reach.ports.contains(port)
            && TcpListener::bind((Ipv4Addr::LOCALHOST, *port)).is_err()
    };
    if let Some(port) = ports.find(is_served_outside) {
        let cause =
            format!("The network is private, so the run cannot reach the host's port {port}.");
        let setting = format!("`sandbox.hostPorts` to [{port}]");
        return Some(LikelyCause::with_setting(job, cause, &port.to_string(), &setting));
    }
    matching(NO_ROUTE).next().map(|_| LikelyCause {
        cause: "The network is private, and the run tried to reach a server without the proxy.".to_owned(),
        remedy: "Have the tests do without that server. Or have the program use $HTTPS_PROXY, and the user name the server in `sandbox.hosts`.".to_owned(),
    })
}
