//! A network namespace, and the listeners in it that the supervisor serves from outside.

use std::io::{self, IoSlice, IoSliceMut};
use std::mem::MaybeUninit;
use std::net::{Ipv4Addr, Ipv6Addr, TcpListener};
use std::os::fd::AsFd;
use std::os::unix::net::UnixStream;

use rustix::cmsg_space;
use rustix::net::{
    RecvAncillaryBuffer, RecvAncillaryMessage, RecvFlags, SendAncillaryBuffer,
    SendAncillaryMessage, SendFlags, recvmsg, sendmsg,
};

use super::syscalls::{raise_loopback, unshare};
use crate::network::PrivateNetwork;

/// Moves this process into a network with nothing but its own loopback. It must have entered its
/// other namespaces, which give it the right to.
pub(super) fn enter() -> io::Result<()> {
    unshare(libc::CLONE_NEWNET)?;
    raise_loopback()
}

/// Listens on each port that leads outside, and sends the listeners through stdin.
pub(super) fn send_listeners(network: &PrivateNetwork) -> io::Result<()> {
    for &port in network.reach.ports.iter().chain([&network.proxy_port]) {
        send(&TcpListener::bind((Ipv4Addr::LOCALHOST, port))?)?;
        // A system may have IPv6 switched off.
        TcpListener::bind((Ipv6Addr::LOCALHOST, port)).iter().try_for_each(send)?;
    }
    Ok(())
}

fn send(listener: &TcpListener) -> io::Result<()> {
    let descriptors = [listener.as_fd()];
    let mut space = [MaybeUninit::uninit(); cmsg_space!(ScmRights(1))];
    let mut message = SendAncillaryBuffer::new(&mut space);
    message.push(SendAncillaryMessage::ScmRights(&descriptors));
    sendmsg(io::stdin(), &[IoSlice::new(&[0])], &mut message, SendFlags::empty())?;
    Ok(())
}

/// The next listener that the helper at the other end of `socket` sends, unless it has sent all.
pub(crate) fn receive_listener(socket: &UnixStream) -> Option<TcpListener> {
    let mut space = [MaybeUninit::uninit(); cmsg_space!(ScmRights(1))];
    let mut message = RecvAncillaryBuffer::new(&mut space);
    recvmsg(socket, &mut [IoSliceMut::new(&mut [0])], &mut message, RecvFlags::CMSG_CLOEXEC)
        .ok()?;
    match message.drain().next()? {
        RecvAncillaryMessage::ScmRights(mut descriptors) => descriptors.next().map(Into::into),
        _ => None,
    }
}
