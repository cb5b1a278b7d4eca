//! Sends one prompt to an agent, and passes on what it says and asks meanwhile.

use std::io;
use std::net::Ipv4Addr;
use std::path::Path;
use std::time::Duration;

use agent_client_protocol::schema::ProtocolVersion;
use agent_client_protocol::v1::schema::{
    InitializeRequest, NewSessionRequest, PromptRequest, RequestPermissionRequest,
    RequestPermissionResponse, SessionNotification, SessionUpdate, StopReason,
};
use agent_client_protocol::v1::{ConnectionTo, Responder};
use agent_client_protocol::{
    Agent, Client, Error as ProtocolError, Lines, on_receive_notification, on_receive_request,
};
use futures::{sink, stream};
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::mpsc::{UnboundedReceiver, UnboundedSender};

use crate::Error;
use crate::coders::setup::{RunSetup, shell_words};
use crate::hook_server::random_token;

const TOKEN_TIMEOUT: Duration = Duration::from_secs(5);

/// What an agent sends while it works on a prompt.
pub(super) enum Message {
    Update(Box<SessionUpdate>),
    Permission(Box<RequestPermissionRequest>, Box<Responder<RequestPermissionResponse>>),
}

/// The agent's stdin. A confined run is given none, so its shell connects to us over loopback.
pub(super) struct Input {
    listener: TcpListener,
    /// What the shell sends first, which keeps other programs on this machine from reading the prompt.
    token: String,
}

impl Input {
    pub(super) const REDIRECTION: &str = "<&9 9<&-";

    pub(super) async fn open(setup: &mut RunSetup<'_>) -> Result<Self, Error> {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).await?;
        let (address, token) = (listener.local_addr()?, random_token()?);
        let file = shell_words([&*setup.file("token", &token)?]);
        setup.access.reach.add_addresses_in(&format!("http://{address}"));
        setup.access.prelude += &format!(
            "exec 9<>/dev/tcp/{}/{} && cat {file} >&9 || exit\n",
            address.ip(),
            address.port()
        );
        Ok(Self { listener, token })
    }

    async fn accept(self) -> io::Result<TcpStream> {
        loop {
            let (mut stream, _) = self.listener.accept().await?;
            let mut sent = vec![0; self.token.len()];
            let _ = tokio::time::timeout(TOKEN_TIMEOUT, stream.read_exact(&mut sent)).await;
            if sent == self.token.as_bytes() {
                return Ok(stream);
            }
        }
    }
}

/// Starts a session in `folder`, sends `prompt`, and says why the agent has stopped working on it.
pub(super) async fn prompt(
    input: Input,
    mut printed: UnboundedReceiver<String>,
    messages: UnboundedSender<Message>,
    folder: &Path,
    prompt: String,
) -> Result<StopReason, ProtocolError> {
    let stdin = input.accept().await.map_err(ProtocolError::into_internal_error)?;
    let outgoing = sink::unfold(stdin, async |mut stdin: TcpStream, line: String| {
        stdin.write_all(format!("{line}\n").as_bytes()).await.map(|()| stdin)
    });
    let incoming =
        stream::poll_fn(move |context| printed.poll_recv(context).map(|line| line.map(Ok)));
    let updates = messages.clone();
    Client
        .v1()
        .on_receive_notification(
            async move |notification: SessionNotification, _| {
                let message = Message::Update(notification.update.into());
                updates.send(message).map_err(|_| ProtocolError::internal_error())
            },
            on_receive_notification!(),
        )
        .on_receive_request(
            async move |request: RequestPermissionRequest, responder: Responder<_>, _| {
                let message = Message::Permission(request.into(), responder.into());
                messages.send(message).map_err(|_| ProtocolError::internal_error())
            },
            on_receive_request!(),
        )
        .connect_with(Lines::new(outgoing, incoming), async |agent: ConnectionTo<Agent>| {
            agent.send_request(InitializeRequest::new(ProtocolVersion::V1)).block_task().await?;
            let session = agent.send_request(NewSessionRequest::new(folder)).block_task().await?;
            let request = PromptRequest::new(session.session_id, vec![prompt.into()]);
            Ok(agent.send_request(request).block_task().await?.stop_reason)
        })
        .await
}
