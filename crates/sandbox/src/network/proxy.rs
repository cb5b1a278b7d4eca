//! The HTTP proxy of a private network. It connects only to the hosts that the run was given.
//!
//! It goes by the name that a request asks for, and does not look into a connection.

use std::env;
use std::fs::File;
use std::io::{self, Read, Write};
use std::net::{IpAddr, SocketAddr, TcpStream, ToSocketAddrs};
use std::time::Duration;

use base64::prelude::{BASE64_STANDARD, Engine};
use httparse::Status;
use percent_encoding::percent_decode_str;
use url::{Position, Url};

use super::{Bridge, as_address, is_loopback};

/// The user's variables for a proxy of their own, each with the name under which the supervisor
/// gets it. Such an address may hold a login, so it goes into no file.
const UPSTREAM_VARIABLES: [(&str, &str); 3] = [
    ("https_proxy", "PITCREW_HTTPS_PROXY"),
    ("http_proxy", "PITCREW_HTTP_PROXY"),
    ("no_proxy", "PITCREW_NO_PROXY"),
];
const MAX_HEAD_BYTES: usize = 64 << 10;
const MAX_HEADERS: usize = 200;
const PATIENCE: Duration = Duration::from_secs(30);

/// The start of a request to the proxy.
struct Request {
    method: String,
    target: Url,
    headers: Vec<String>,
    /// What the client has already sent beyond the headers.
    rest: Vec<u8>,
}

/// The values of those variables, under the supervisor's names.
pub(crate) fn upstream_variables() -> impl Iterator<Item = (&'static str, String)> {
    UPSTREAM_VARIABLES.into_iter().filter_map(|(name, own_name)| {
        Some((own_name, env::var(name).or_else(|_| env::var(name.to_uppercase())).ok()?))
    })
}

/// Reads the request of `client`, and gives the connection that it asks for. If there is none, the
/// client has been told why.
pub(super) fn connect(bridge: &Bridge, mut client: &TcpStream) -> io::Result<TcpStream> {
    let request = Request::read(client)?;
    let host = request.target.host_str().unwrap_or_default();
    let port = request.target.port_or_known_default().unwrap_or_default();
    if !bridge.network.reach.allows(host, port) {
        let entry = if super::USUAL_PORTS.contains(&port) {
            host.to_owned()
        } else {
            format!("{host}:{port}")
        };
        File::options()
            .append(true)
            .create(true)
            .open(&bridge.refusals)?
            .write_all(format!("{entry}\n").as_bytes())?;
        return refuse(
            client,
            403,
            &format!("pitcrew: the network is private, and {entry} is not in sandbox.hosts"),
        );
    }

    let upstream = upstream_for(&request, host);
    let dialled = match &upstream {
        Some(proxy) => proxy.socket_addrs(|| None).and_then(dial),
        None => addresses_of(host, port).and_then(dial),
    };
    let mut server = match dialled {
        Ok(server) => server,
        Err(error) => {
            return refuse(client, 502, &format!("pitcrew: {host} cannot be reached: {error}"));
        }
    };
    if request.is_tunnel() && upstream.is_none() {
        client.write_all(b"HTTP/1.1 200 Connected\r\n\r\n")?;
    } else {
        server.write_all(request.head(upstream.as_ref(), host, port).as_bytes())?;
    }
    server.write_all(&request.rest)?;
    Ok(server)
}

impl Request {
    fn read(mut client: &TcpStream) -> io::Result<Self> {
        client.set_read_timeout(Some(PATIENCE))?;
        let mut received = Vec::new();
        loop {
            let mut chunk = [0; 4096];
            let length = client.read(&mut chunk)?;
            received.extend(&chunk[..length]);
            let mut headers = [httparse::EMPTY_HEADER; MAX_HEADERS];
            let mut head = httparse::Request::new(&mut headers);
            match head.parse(&received) {
                Ok(Status::Partial) if length > 0 && received.len() < MAX_HEAD_BYTES => {}
                Ok(Status::Complete(end))
                    if let Some(request) = Self::of(&head, &received[end..]) =>
                {
                    client.set_read_timeout(None)?;
                    return Ok(request);
                }
                _ => return refuse(client, 400, "pitcrew: this port is a proxy"),
            }
        }
    }

    fn of(head: &httparse::Request<'_, '_>, rest: &[u8]) -> Option<Self> {
        let target = match (head.method?, head.path?) {
            ("CONNECT", server) => Url::parse(&format!("https://{server}")).ok()?,
            (_, address) => Url::parse(address).ok().filter(|it| it.scheme() == "http")?,
        };
        let line = |it: &httparse::Header<'_>| {
            format!("{}: {}", it.name, String::from_utf8_lossy(it.value))
        };
        let headers = head.headers.iter().map(line).collect();
        Some(Self { method: head.method?.to_owned(), target, headers, rest: rest.to_vec() })
    }

    fn is_tunnel(&self) -> bool {
        self.method == "CONNECT"
    }

    /// The request's first line and headers, for the `upstream` proxy or else for its server. The
    /// connection is to close afterwards, since the client's next request may be for another host.
    fn head(&self, upstream: Option<&Url>, host: &str, port: u16) -> String {
        let target = match upstream {
            _ if self.is_tunnel() => format!("{host}:{port}"),
            Some(_) => self.target.to_string(),
            None => self.target[Position::BeforePath..].to_owned(),
        };
        let is_for_server = |header: &&String| {
            !["proxy-", "connection:"].iter().any(|start| header.to_lowercase().starts_with(start))
        };
        let mut lines = vec![format!("{} {target} HTTP/1.1", self.method)];
        lines.extend(self.headers.iter().filter(is_for_server).cloned());
        lines.extend((!self.is_tunnel()).then(|| "Connection: close".to_owned()));
        lines.extend(upstream.filter(|it| !it.username().is_empty()).map(|proxy| {
            let login = format!("{}:{}", proxy.username(), proxy.password().unwrap_or_default());
            let login = BASE64_STANDARD.encode(Vec::from_iter(percent_decode_str(&login)));
            format!("Proxy-Authorization: Basic {login}")
        }));
        lines.join("\r\n") + "\r\n\r\n"
    }
}

/// The user's own proxy, if the request must go through one.
fn upstream_for(request: &Request, host: &str) -> Option<Url> {
    let [https, http, direct] =
        UPSTREAM_VARIABLES.map(|(_, name)| env::var(name).unwrap_or_default());
    let is_direct =
        direct.split(',').map(|it| it.trim().trim_start_matches(['*', '.'])).any(|name| {
            direct == "*" || host == name || !name.is_empty() && host.ends_with(&format!(".{name}"))
        });
    let address = if request.is_tunnel() { https } else { http };
    let address = format!("http://{}", address.trim_start_matches("http://"));
    Url::parse(&address).ok().filter(|_| !is_direct && !is_loopback(host))
}

/// The name is looked up once. Whoever owns it could point it at this machine or at a cloud's
/// service for credentials, so such an address counts only if it was written out.
fn addresses_of(host: &str, port: u16) -> io::Result<Vec<SocketAddr>> {
    let is_written_out = is_loopback(host) || as_address(host).is_some();
    let is_elsewhere = |address: &SocketAddr| match address.ip().to_canonical() {
        ip if ip.is_loopback() || ip.is_unspecified() => false,
        IpAddr::V4(ip) => !ip.is_link_local(),
        IpAddr::V6(ip) => !ip.is_unicast_link_local(),
    };
    let found = (host.trim_matches(['[', ']']), port).to_socket_addrs()?;
    Ok(found.filter(|address| is_written_out || is_elsewhere(address)).collect())
}

fn dial(addresses: Vec<SocketAddr>) -> io::Result<TcpStream> {
    let none = Err(io::Error::other("it has no address outside this machine"));
    addresses
        .iter()
        .fold(none, |last, it| last.or_else(|_| TcpStream::connect_timeout(it, PATIENCE)))
}

/// Many clients show only a reply's first line, so the reason stands there too.
fn refuse<T>(mut client: &TcpStream, status: u16, reason: &str) -> io::Result<T> {
    let length = reason.len() + 1;
    write!(
        client,
        "HTTP/1.1 {status} {reason}\r\nContent-Length: {length}\r\nConnection: close\r\n\r\n{reason}\n"
    )?;
    Err(io::ErrorKind::ConnectionRefused.into())
}
