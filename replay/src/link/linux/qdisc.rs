//! Reads the counters of an interface's queueing discipline (see rtnetlink(7)).

use super::socket::Socket;
use std::io::{Read, Write};

const HEADER_LEN: usize = size_of::<libc::nlmsghdr>();
/// A `tcmsg`: family, interface, handle, parent and one more word.
const BODY_LEN: usize = 20;
const ROOT: u32 = u32::MAX;

fn word(bytes: &[u8], at: usize) -> Option<u32> {
    Some(u32::from_ne_bytes(*bytes.get(at..)?.first_chunk()?))
}

fn half(bytes: &[u8], at: usize) -> Option<u16> {
    Some(u16::from_ne_bytes(*bytes.get(at..)?.first_chunk()?))
}

/// How many frames the root has dropped, with those of the queues below it.
pub fn drops(index: u32) -> Option<u32> {
    let mut socket = Socket::open(libc::AF_NETLINK, libc::SOCK_RAW).ok()?.into_file();
    let mut request = [0; HEADER_LEN + BODY_LEN];
    let flags = (libc::NLM_F_REQUEST | libc::NLM_F_DUMP) as u16;
    request[..4].copy_from_slice(&((HEADER_LEN + BODY_LEN) as u32).to_ne_bytes());
    request[4..8].copy_from_slice([libc::RTM_GETQDISC, flags].map(u16::to_ne_bytes).as_flattened());
    socket.write_all(&request).ok()?;
    let mut buffer = vec![0; 64 << 10];
    loop {
        let len = socket.read(&mut buffer).ok().filter(|&len| len > 0)?;
        let mut messages = &buffer[..len];
        while let Some(len) = word(messages, 0) {
            // Anything else ends the list.
            half(messages, 4).filter(|&kind| kind == libc::RTM_NEWQDISC)?;
            let body = messages.get(HEADER_LEN..len as usize)?;
            if word(body, 4) == Some(index) && word(body, 12) == Some(ROOT) {
                return drops_among(body.get(BODY_LEN..)?);
            }
            messages = messages.get((len as usize).next_multiple_of(4)..).unwrap_or_default();
        }
    }
}

fn drops_among(mut attributes: &[u8]) -> Option<u32> {
    // Behind the attribute's header, and the bytes and packets of a `tc_stats`.
    const DROPS_AT: usize = 16;
    while half(attributes, 2)? != libc::TCA_STATS {
        let len = usize::from(half(attributes, 0)?).max(1);
        attributes = attributes.get(len.next_multiple_of(4)..)?;
    }
    word(attributes, DROPS_AT)
}
