//! The supervisor's side of a private network. Its threads end with the supervisor's process.

use std::io;
use std::net::{Shutdown, TcpListener, TcpStream};
use std::path::PathBuf;
use std::process::Stdio;
use std::sync::Arc;
use std::thread;

use super::{PrivateNetwork, proxy};

/// More connections than this are closed at once. Each takes two threads.
const MAX_CONNECTIONS: usize = 400;

/// Serves the connections that a run makes to the proxy and to the host's ports.
pub(crate) struct Bridge {
    pub(super) network: PrivateNetwork,
    /// The file that gets a line for each server that the proxy refuses.
    pub(super) refusals: PathBuf,
}

impl Bridge {
    pub(crate) fn open(network: PrivateNetwork, refusals: PathBuf) -> io::Result<Arc<Self>> {
        let bridge = Arc::new(Self { network, refusals });
        #[cfg(not(target_os = "linux"))]
        bridge
            .serve(TcpListener::bind((std::net::Ipv4Addr::LOCALHOST, bridge.network.proxy_port))?);
        Ok(bridge)
    }

    /// The stdin for a helper that will send its listeners back through it.
    #[cfg(target_os = "linux")]
    pub(crate) fn helpers_stdin(self: &Arc<Self>) -> io::Result<Stdio> {
        let (ours, theirs) = std::os::unix::net::UnixStream::pair()?;
        let bridge = Arc::clone(self);
        thread::spawn(move || {
            while let Some(listener) = crate::confine::receive_listener(&ours) {
                bridge.serve(listener);
            }
        });
        Ok(std::os::fd::OwnedFd::from(theirs).into())
    }

    #[cfg(not(target_os = "linux"))]
    pub(crate) fn helpers_stdin(self: &Arc<Self>) -> io::Result<Stdio> {
        Ok(Stdio::null())
    }

    fn serve(self: &Arc<Self>, listener: TcpListener) {
        let bridge = Arc::clone(self);
        thread::spawn(move || {
            // Each connection's thread holds the bridge, so its count tells how many are open.
            let has_room = |_: &TcpStream| Arc::strong_count(&bridge) < MAX_CONNECTIONS;
            for client in listener.incoming().flatten().filter(has_room) {
                let bridge = Arc::clone(&bridge);
                thread::spawn(move || bridge.answer(client));
            }
        });
    }

    fn answer(&self, client: TcpStream) -> io::Result<()> {
        let server = match client.local_addr()?.port() {
            port if port == self.network.proxy_port => proxy::connect(self, &client)?,
            port => TcpStream::connect(("localhost", port))?,
        };
        let pass_on = |mut from: &TcpStream, mut to: &TcpStream| {
            let copied = to.set_nodelay(true).and_then(|()| io::copy(&mut from, &mut to));
            // One side may have finished sending and still wait for the answer.
            to.shutdown(if copied.is_ok() { Shutdown::Write } else { Shutdown::Both })
        };
        thread::scope(|scope| {
            scope.spawn(|| pass_on(&client, &server));
            pass_on(&server, &client)
        })
    }
}
