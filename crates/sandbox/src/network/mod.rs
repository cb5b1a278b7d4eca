//! A run's private network, and the few ways out of it.
//!
//! On Linux the run gets a network namespace that holds only its own loopback. Before the command
//! starts, its helper listens there on the proxy's port and on each of the host's ports that the run
//! may use. It hands those listeners to the supervisor, which is outside, and which serves them.
//!
//! On macOS there is no such namespace. The run may then connect only to loopback, which it shares
//! with the host, and the supervisor listens there itself.

mod bridge;
mod proxy;

use std::net::{IpAddr, Ipv4Addr, TcpListener};
use std::{env, io};

use pitcrew_ecosystems::{regex, tools};
use pitcrew_storage::read_text;
use serde::{Deserialize, Serialize};
use url::Url;

pub(crate) use self::bridge::Bridge;
pub(crate) use self::proxy::upstream_variables;
use crate::confine;

/// The proxy's port in a namespace. The system never picks one so high for a test.
const PROXY_PORT: u16 = 61080;
const USUAL_PORTS: [u16; 2] = [80, 443];
const MAX_SETTINGS_BYTES: u64 = 256 << 10;

/// Whether a run could reach the network.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Network {
    /// It could reach all that the user can.
    Open,
    /// It could reach only its own servers, and what it was given.
    Private,
}

/// What a run may reach outside its private network.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Reach {
    /// The servers that the proxy connects to, such as `example.com`, `*.example.com` or
    /// `example.com:8443`. With no port, an entry stands for those of HTTP and HTTPS.
    pub hosts: Vec<String>,
    /// The ports of the host's loopback that are also on the run's.
    pub ports: Vec<u16>,
}

/// The private network of one run.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct PrivateNetwork {
    pub(crate) reach: Reach,
    pub(crate) proxy_port: u16,
}

impl Reach {
    /// Adds the server of every HTTP address in `text`.
    pub fn add_addresses_in(&mut self, text: &str) {
        let pattern = regex(r"https?://([^/@\s\n]*@)?[\w.:\[\]-]+");
        for address in pattern.find_iter(text).flat_map(|it| Url::parse(it.as_str())) {
            match (address.host_str(), address.port_or_known_default()) {
                (Some(host), Some(port)) if is_loopback(host) => self.ports.push(port),
                (Some(host), Some(port)) => self.hosts.push(format!("{host}:{port}")),
                _ => {}
            }
        }
    }

    /// Adds the mirrors that the user's own settings and variables name. The copies of those in a
    /// run's home do not count, since a run can edit them.
    pub fn add_users_mirrors(&mut self) {
        for file in tools::all(|tools| tools.settings_files) {
            let text = read_text(&confine::real_path(file), MAX_SETTINGS_BYTES).unwrap_or_default();
            self.add_addresses_in(&text);
        }
        let is_mirror = |name: &str| {
            tools::all(|tools| tools.mirror_variables).any(|it| it.eq_ignore_ascii_case(name))
        };
        for (_, value) in env::vars_os().filter(|(name, _)| is_mirror(&name.to_string_lossy())) {
            self.add_addresses_in(&value.to_string_lossy());
        }
    }

    /// Says what is wrong with `entry` as one of the [`hosts`](Self::hosts), if anything is.
    pub fn validate_host(entry: &str) -> Result<(), String> {
        let form = regex(r"^((\*\.)?[\w-]+(\.[\w-]+)*|\[[0-9a-fA-F:]+\])(:[0-9]+)?$");
        let has_port = split_port(entry).1.is_some()
            || !entry.rsplit(']').next().unwrap_or(entry).contains(':');
        (form.is_match(entry) && has_port).then_some(()).ok_or_else(|| {
            format!("{entry:?} is no host. Write it as `example.com`, `*.example.com` or `example.com:8443`")
        })
    }

    fn allows(&self, host: &str, port: u16) -> bool {
        let host = host.trim_end_matches('.').to_lowercase();
        self.hosts.iter().map(|entry| split_port(entry)).any(|(name, own_port)| {
            let name = name.to_lowercase();
            let has_name = name.strip_prefix('*').map_or(name == host, |end| host.ends_with(end));
            has_name && own_port.map_or(USUAL_PORTS.contains(&port), |it| it == port)
        })
    }
}

impl PrivateNetwork {
    pub(crate) fn new(mut reach: Reach) -> io::Result<Self> {
        reach.ports.sort_unstable();
        reach.ports.dedup();
        let proxy_port = if cfg!(target_os = "linux") { PROXY_PORT } else { free_port()? };
        reach.ports.retain(|port| *port != proxy_port);
        Ok(Self { reach, proxy_port })
    }
}

/// A port of the loopback on which nothing listens now.
pub(crate) fn free_port() -> io::Result<u16> {
    Ok(TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?.local_addr()?.port())
}

fn split_port(entry: &str) -> (&str, Option<u16>) {
    let split = entry.rsplit_once(':').and_then(|(host, port)| Some((host, port.parse().ok()?)));
    split.map_or((entry, None), |(host, port)| (host, Some(port)))
}

fn as_address(host: &str) -> Option<IpAddr> {
    host.trim_matches(['[', ']']).parse().ok()
}

fn is_loopback(host: &str) -> bool {
    host == "localhost" || as_address(host).is_some_and(|it| it.is_loopback())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_entry_allows_its_own_names_and_ports_only() {
        let mut reach =
            Reach { hosts: vec!["*.Shop.test".into(), "db.test:8443".into()], ports: vec![] };
        reach.add_addresses_in("index = https://me:pw@mirror.test/simple, http://localhost:4873/");
        for (host, port, is_allowed) in [
            ("api.shop.test.", 443, true),
            ("api.shop.test", 22, false),
            ("shop.test", 443, false),
            ("workshop.test", 443, false),
            ("db.test", 8443, true),
            ("db.test", 443, false),
            ("mirror.test", 443, true),
            ("localhost", 4873, false),
        ] {
            assert_eq!(reach.allows(host, port), is_allowed, "{host}:{port}");
        }
        assert_eq!(reach.ports, [4873]);
    }

    #[test]
    fn an_entry_is_a_name_with_perhaps_a_port() {
        for entry in ["a.test", "*.a.test", "a.test:1", "10.1.2.3", "[::1]:80"] {
            assert_eq!(Reach::validate_host(entry), Ok(()));
        }
        for entry in ["", "*", "https://a.test", "a.test/b", "a.*", "a.test:99999"] {
            assert!(Reach::validate_host(entry).is_err(), "{entry}");
        }
    }
}
