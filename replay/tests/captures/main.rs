//! Capture files, against bytes laid out here, the `pcap-file` crate and Wireshark's tools.

mod arbitrary;
mod bad_input;
mod compressed;
mod fcs;
#[cfg(unix)]
mod output;
mod reading;
mod support;
mod wireshark;
mod writing;
