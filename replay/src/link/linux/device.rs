//! What the kernel knows of an interface. Sockets are asked, because /sys may show the interfaces
//! of another network namespace.

#![allow(unsafe_code)]

use super::socket::{Socket, checked};
use std::ffi::CStr;
use std::os::fd::AsRawFd;
use std::{fs, io, ptr};

/// `data` is what the request wants a pointer to, if anything.
///
/// # Safety
/// `data` is as large as the request expects.
unsafe fn ask(name: &str, request: u64, data: *mut libc::c_char) -> io::Result<libc::ifreq> {
    let socket = Socket::open(libc::AF_UNIX, libc::SOCK_DGRAM)?;
    // SAFETY: zeros are a valid `ifreq`, and its name keeps a closing zero.
    unsafe {
        let mut question: libc::ifreq = std::mem::zeroed();
        let name = name.bytes().take(libc::IFNAMSIZ - 1);
        question.ifr_name.iter_mut().zip(name).for_each(|(slot, byte)| *slot = byte as _);
        question.ifr_ifru.ifru_data = data;
        checked(libc::ioctl(socket.as_raw_fd(), request as _, &mut question))?;
        Ok(question)
    }
}

pub fn ethernet_mtu(name: &str) -> io::Result<u32> {
    // SAFETY: neither request takes data, and each fills the member that is read after it.
    unsafe {
        let address = ask(name, libc::SIOCGIFHWADDR as _, ptr::null_mut())?.ifr_ifru.ifru_hwaddr;
        if ![libc::ARPHRD_ETHER, libc::ARPHRD_LOOPBACK].contains(&address.sa_family) {
            return Err(io::Error::other("it does not carry Ethernet frames"));
        }
        Ok(ask(name, libc::SIOCGIFMTU as _, ptr::null_mut())?.ifr_ifru.ifru_mtu as u32)
    }
}

pub fn transmit_queues(name: &str) -> usize {
    const ETHTOOL_GCHANNELS: u32 = 0x3C;
    // An `ethtool_channels`: the command, four maximums, and then the counts.
    let mut channels = [ETHTOOL_GCHANNELS, 0, 0, 0, 0, 0, 0, 0, 0];
    // SAFETY: the data has the nine words that the command fills.
    let answer = unsafe { ask(name, libc::SIOCETHTOOL as _, channels.as_mut_ptr().cast()) };
    let [.., transmit, _other, combined] = channels;
    answer.map_or(1, |_| (transmit as usize + combined as usize).max(1))
}

/// The frames that the card received and had no room for.
pub fn missed_frames(name: &str) -> Option<u32> {
    // Of `rx_fifo_errors` and `rx_missed_errors`, among the words of a `rtnl_link_stats`.
    const PLACES: [usize; 2] = [14, 15];
    let (mut list, mut missed) = (ptr::null_mut(), None);
    // SAFETY: the list is read only before it is freed. An entry of the family AF_PACKET has a
    // `rtnl_link_stats` as its data, if it has any.
    unsafe {
        checked(libc::getifaddrs(&mut list)).ok()?;
        for entry in std::iter::successors(list.as_ref(), |entry| entry.ifa_next.as_ref()) {
            let family = entry.ifa_addr.as_ref().map(|address| address.sa_family.into());
            if family == Some(libc::AF_PACKET)
                && !entry.ifa_data.is_null()
                && CStr::from_ptr(entry.ifa_name).to_bytes() == name.as_bytes()
            {
                let [fifo, ring] = PLACES.map(|at| entry.ifa_data.cast::<u32>().add(at).read());
                // Some drivers count one loss as both.
                missed = Some(fifo.max(ring));
            }
        }
        libc::freeifaddrs(list);
    }
    missed
}

/// Whether a program such as tcpdump takes every frame of this interface.
pub fn is_captured(index: u32) -> bool {
    fs::read_to_string("/proc/thread-self/net/packet").is_ok_and(|table| lists_tap(&table, index))
}

fn lists_tap(table: &str, index: u32) -> bool {
    const EVERY_PROTOCOL: &str = "0003";
    table.lines().any(|line| {
        let mut columns = line.split_whitespace().skip(3);
        let (protocol, interface) = (columns.next(), columns.next().and_then(|at| at.parse().ok()));
        protocol == Some(EVERY_PROTOCOL) && (interface == Some(0) || interface == Some(index))
    })
}

#[cfg(test)]
mod tests {
    use super::lists_tap;

    #[test]
    fn a_tap_takes_every_protocol_of_this_interface_or_of_all() {
        let table = |protocol, interface| {
            format!(
                "sk               RefCnt Type Proto  Iface R Rmem   User   Inode\n\
                 00000000c4f1a2b3 3      3    {protocol}   {interface}     1 0      0      4711\n"
            )
        };
        assert!(lists_tap(&table("0003", 7), 7) && lists_tap(&table("0003", 0), 7));
        assert!(!lists_tap(&table("0003", 8), 7) && !lists_tap(&table("88cc", 7), 7));
    }
}
