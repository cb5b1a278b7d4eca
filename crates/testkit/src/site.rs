//! A web server on loopback that can fail in every way that a real one does.

use std::collections::BTreeMap;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, Mutex};
use std::thread;
use std::time::Duration;

use serde_json::Value;
use url::Url;

/// What a [`Site`] was sent.
#[derive(Clone, Debug)]
pub struct Request {
    /// Such as `GET`.
    pub method: String,
    /// With the site's own origin.
    pub url: Url,
    /// By their names in lower case.
    pub headers: BTreeMap<String, String>,
    /// Null unless it is JSON.
    pub body: Value,
}

/// What a [`Site`] answers.
#[derive(Clone, Debug)]
pub struct Response {
    status: u16,
    headers: Vec<(&'static str, String)>,
    body: String,
}

/// What a [`Site`] does in place of answering properly.
#[derive(Clone, Debug)]
pub enum Fault {
    /// It gives this, and does nothing.
    Answer(Response),
    /// It does nothing, and says nothing until the client leaves.
    Hang,
    /// It does what is asked, and breaks off in the middle of saying so.
    Cut,
}

/// It serves until the test's process ends.
#[derive(Clone, Debug)]
pub struct Site {
    /// With no closing slash.
    pub url: String,
    state: Arc<Mutex<State>>,
}

#[derive(Debug, Default)]
struct State {
    requests: Vec<Request>,
    /// A part of the request's line, the fault, and how many more times it happens.
    faults: Vec<(String, Option<Fault>, usize)>,
    delay: Duration,
}

impl Site {
    /// Starts answering with `handler`.
    pub fn serve(handler: impl Fn(&Request) -> Response + Send + Sync + 'static) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let site = Self {
            url: format!("http://{}", listener.local_addr().unwrap()),
            state: Arc::default(),
        };
        let shared = Arc::new((site.clone(), handler));
        thread::spawn(move || {
            for stream in listener.incoming().flatten() {
                let shared = Arc::clone(&shared);
                thread::spawn(move || shared.0.answer(&stream, &shared.1));
            }
        });
        site
    }

    /// Has the next `times` requests whose method and path hold `part` meet `fault`.
    pub fn fail(&self, part: &str, fault: Fault, times: usize) {
        self.state.lock().unwrap().faults.push((part.to_owned(), Some(fault), times));
    }

    /// Lets that many such requests through, before the faults that are added later.
    pub fn pass(&self, part: &str, times: usize) {
        self.state.lock().unwrap().faults.push((part.to_owned(), None, times));
    }

    /// Drops the faults that are left.
    pub fn recover(&self) {
        self.state.lock().unwrap().faults.clear();
    }

    /// Holds every answer back for this long.
    pub fn delay(&self, delay: Duration) {
        self.state.lock().unwrap().delay = delay;
    }

    /// The requests so far whose method and path hold `part`.
    pub fn requests(&self, part: &str) -> Vec<Request> {
        self.state
            .lock()
            .unwrap()
            .requests
            .iter()
            .filter(|it| it.line().contains(part))
            .cloned()
            .collect()
    }

    fn answer(
        &self,
        mut stream: &TcpStream,
        handler: &impl Fn(&Request) -> Response,
    ) -> io::Result<()> {
        let request = Request::read(stream, &self.url)?;
        let (fault, delay) = {
            let mut state = self.state.lock().unwrap();
            state.requests.push(request.clone());
            let due = state
                .faults
                .iter_mut()
                .find(|(part, _, times)| *times > 0 && request.line().contains(part));
            let fault = due.and_then(|(_, fault, times)| {
                *times -= 1;
                fault.clone()
            });
            (fault, state.delay)
        };
        let is_due = std::time::Instant::now() + delay;
        let Response { status, headers, body } = match &fault {
            Some(Fault::Hang) => return io::copy(&mut stream, &mut io::sink()).map(drop),
            Some(Fault::Answer(response)) => response.clone(),
            Some(Fault::Cut) | None => handler(&request),
        };
        if fault.is_none() {
            record(&request, status, &body)?;
        }
        thread::sleep(is_due.saturating_duration_since(std::time::Instant::now()));
        let headers: String =
            headers.iter().map(|(name, value)| format!("{name}: {value}\r\n")).collect();
        let head = format!(
            "HTTP/1.1 {status} Status\r\n{headers}Content-Length: {}\r\nConnection: close\r\n\r\n",
            body.len()
        );
        let sent = if matches!(fault, Some(Fault::Cut)) { body.len() / 2 } else { body.len() };
        stream.write_all(&[head.as_bytes(), &body.as_bytes()[..sent]].concat())
    }
}

/// Adds an exchange to the file that `PITCREW_TEST_TRAFFIC` names, for a comparison with the schemas.
fn record(Request { method, url, body, .. }: &Request, status: u16, reply: &str) -> io::Result<()> {
    let Some(path) = std::env::var_os("PITCREW_TEST_TRAFFIC") else { return Ok(()) };
    let reply: Value = serde_json::from_str(reply).unwrap_or_default();
    let exchange = serde_json::json!({"method": method, "url": url.as_str(), "body": body, "status": status, "reply": reply});
    let mut file = std::fs::File::options().create(true).append(true).open(path)?;
    file.write_all(format!("{exchange}\n").as_bytes())
}

impl Request {
    /// The value of a parameter of its query.
    pub fn query(&self, name: &str) -> Option<String> {
        self.url.query_pairs().find(|(found, _)| found == name).map(|(_, value)| value.into_owned())
    }

    /// The same as a number, or else `usual`.
    pub fn number(&self, name: &str, usual: usize) -> usize {
        self.query(name).map_or(usual, |number| number.parse().unwrap())
    }

    /// A header's value, or nothing.
    pub fn header(&self, name: &str) -> &str {
        self.headers.get(name).map_or("", String::as_str)
    }

    /// The parts of its path.
    pub fn path(&self) -> Vec<&str> {
        self.url.path().split('/').filter(|part| !part.is_empty()).collect()
    }

    fn line(&self) -> String {
        format!("{} {}", self.method, self.url.path())
    }

    fn read(stream: &TcpStream, origin: &str) -> io::Result<Self> {
        let mut reader = BufReader::new(stream);
        let head: Vec<String> = (&mut reader)
            .lines()
            .map_while(Result::ok)
            .take_while(|line| !line.is_empty())
            .collect();
        let [method, target, _] =
            head.first().ok_or(io::ErrorKind::UnexpectedEof)?.split(' ').collect::<Vec<_>>()[..]
        else {
            return Err(io::ErrorKind::InvalidData.into());
        };
        let headers: BTreeMap<_, _> = head
            .iter()
            .filter_map(|line| line.split_once(": "))
            .map(|(name, it)| (name.to_lowercase(), it.to_owned()))
            .collect();
        let mut body =
            vec![0; headers.get("content-length").map_or(0, |length| length.parse().unwrap())];
        reader.read_exact(&mut body)?;
        let url =
            Url::parse(origin).and_then(|origin| origin.join(target)).map_err(io::Error::other)?;
        Ok(Self {
            method: method.to_owned(),
            url,
            headers,
            body: serde_json::from_slice(&body).unwrap_or_default(),
        })
    }
}

impl Response {
    /// One with a JSON body.
    pub fn json(status: u16, body: impl Into<Value>) -> Self {
        Self::text(status, "application/json", &body.into().to_string())
    }

    /// One with a body of any kind.
    pub fn text(status: u16, kind: &str, body: &str) -> Self {
        Self { status, headers: vec![("Content-Type", kind.to_owned())], body: body.to_owned() }
    }

    /// The same with one more header.
    pub fn with(mut self, name: &'static str, value: &str) -> Self {
        self.headers.push((name, value.to_owned()));
        self
    }
}
