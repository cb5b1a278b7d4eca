//! Serves one bare repository over HTTP on loopback, to clients that have a token. So a checkout
//! holds a credential as it does in CI, and a fetch works only with it.

use std::collections::BTreeMap;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{env, fs, thread};

use anyhow::{Context, Result};

/// Starts serving `repository` as `/acme/shop` until the process ends, and gives the server's address.
/// The files of releases are those in `public`, and need no token.
pub(super) fn serve(repository: PathBuf, public: PathBuf) -> Result<String> {
    let listener = TcpListener::bind("127.0.0.1:0")?;
    let url = format!("http://{}", listener.local_addr()?);
    thread::spawn(move || {
        for stream in listener.incoming().flatten() {
            if let Err(error) = answer(&stream, &repository, &public) {
                println!("The git server failed: {error:#}");
            }
        }
    });
    Ok(url)
}

fn answer(mut stream: &TcpStream, repository: &Path, public: &Path) -> Result<()> {
    let mut reader = BufReader::new(stream);
    let lines = (&mut reader).lines().map_while(Result::ok);
    let head: Vec<String> = lines.take_while(|line| !line.is_empty()).collect();
    let mut words = head.first().context("the request is empty")?.split(' ');
    let (method, target) = words.next().zip(words.next()).context("the request has no target")?;
    let pairs = head.iter().filter_map(|line| line.split_once(": "));
    let headers: BTreeMap<_, _> = pairs.map(|(name, value)| (name.to_lowercase(), value)).collect();
    let header = |name: &str| headers.get(name).copied().unwrap_or_default();
    let mut body = vec![0; header("content-length").parse().unwrap_or(0)];
    reader.read_exact(&mut body)?;

    if target.contains("/releases/download/") {
        let file = fs::read(public.join(target.trim_start_matches('/')));
        let status = if file.is_ok() { "200 OK" } else { "404 Not Found" };
        write!(stream, "HTTP/1.0 {status}\r\n\r\n")?;
        let body = file.ok().filter(|_| method != "HEAD");
        return Ok(stream.write_all(&body.unwrap_or_default())?);
    }
    if header("authorization").is_empty() {
        let refusal = "HTTP/1.0 401 Unauthorized\r\nWWW-Authenticate: Basic realm=\"git\"\r\n\r\n";
        return Ok(stream.write_all(refusal.as_bytes())?);
    }
    let (path, query) = target.split_once('?').unwrap_or((target, ""));
    let mut backend = Command::new("git")
        .arg("http-backend")
        .env_clear()
        .envs(env::var_os("PATH").map(|path| ("PATH", path)))
        .env("GIT_PROJECT_ROOT", repository)
        .envs([
            ("GIT_HTTP_EXPORT_ALL", "1"),
            ("GIT_PROTOCOL", header("git-protocol")),
            ("REQUEST_METHOD", method),
            ("PATH_INFO", path.trim_start_matches("/acme/shop")),
            ("QUERY_STRING", query),
            ("CONTENT_TYPE", header("content-type")),
            ("HTTP_CONTENT_ENCODING", header("content-encoding")),
        ])
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()?;
    backend.stdin.take().context("git has no input")?.write_all(&body)?;
    stream.write_all(b"HTTP/1.0 200 OK\r\n")?;
    Ok(stream.write_all(&backend.wait_with_output()?.stdout)?)
}
