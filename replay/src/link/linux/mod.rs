//! The sockets that only Linux has.

pub mod device;
pub mod packet_socket;
pub mod packet_tap;
pub mod processors;
mod qdisc;
pub mod socket;
pub mod xdp;
