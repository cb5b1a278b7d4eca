//! Any mix of stdio, HTTP and REST, over the same tools.

use std::io::{self, Write};
use std::net::SocketAddr;
use std::process::ExitCode;

use futures::future::{BoxFuture, try_join_all};
use pitcrew_cli::{Serve, fail, until_interrupted};
use pitcrew_crew::Crew;
use pitcrew_http::Guard;
use rmcp::ServiceExt;
use rmcp::service::ServerInitializeError;
use tokio::net::TcpListener;

use crate::input;
use crate::server::{Server, Transport};

type Failure = Box<dyn std::error::Error + Send + Sync>;
type Serving = BoxFuture<'static, Result<(), Failure>>;

/// Serves until it is stopped or, with no port open, until the input closes.
pub(crate) async fn serve(crew: Crew, options: Serve) -> ExitCode {
    let serving = async { try_join_all(open(&crew, &options).await?).await };
    let result = until_interrupted(serving).await.transpose();
    crew.shut_down().await;
    result.map_or_else(fail, |_| ExitCode::SUCCESS)
}

async fn open(crew: &Crew, options: &Serve) -> Result<Vec<Serving>, Failure> {
    let server = Server::new(crew, options)?;
    let mut servings = Vec::<Serving>::new();
    if options.http || options.rest {
        let token = crew.token()?;
        let own = Some(options.host)
            .filter(|it| !it.is_unspecified())
            .map(|it| if it.is_ipv6() { format!("[{it}]") } else { it.to_string() });
        let guard =
            Guard::new(token.secret.expose(), options.allowed_hosts.iter().cloned().chain(own));
        let served = crew.served(&options.allowed_projects);
        if options.http {
            let listener =
                listen((options.host, options.http_port).into(), "MCP", "mcp", &token.source)
                    .await?;
            let serving = pitcrew_http::serve_mcp(
                listener,
                server.over(Transport::Http, served.clone()),
                guard.clone(),
            );
            servings.push(Box::pin(async { Ok(serving.await?) }));
        }
        if options.rest {
            let listener =
                listen((options.host, options.rest_port).into(), "REST", "api", &token.source)
                    .await?;
            let serving =
                pitcrew_http::serve_rest(listener, server.over(Transport::Rest, served), guard);
            servings.push(Box::pin(async { Ok(serving.await?) }));
        }
    }
    if options.stdio {
        servings.push(Box::pin(on_stdio(server)));
    }
    if servings.is_empty() {
        Err("every transport is off. Turn one on, as with --enableHttpTransport.".into())
    } else {
        Ok(servings)
    }
}

async fn on_stdio(server: Server) -> Result<(), Failure> {
    match server.serve((input::checked(), tokio::io::stdout())).await {
        Ok(service) => Ok(service.waiting().await.map(drop)?),
        Err(ServerInitializeError::ConnectionClosed(_)) => Ok(()),
        Err(error) => Err(error.into()),
    }
}

async fn listen(
    address: SocketAddr,
    what: &str,
    path: &str,
    token: &str,
) -> Result<TcpListener, Failure> {
    let listener = TcpListener::bind(address).await;
    let listener = listener.map_err(|cause| {
        format!("cannot serve {what} on {address}: {cause}. Choose another port.")
    })?;
    // With nobody to read it, there is still somebody to serve.
    let _ = writeln!(
        io::stderr(),
        "{what} is at http://{}/{path}. Its bearer token is {token}.",
        listener.local_addr()?
    );
    Ok(listener)
}
