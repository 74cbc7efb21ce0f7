//! Frames as named fields, on the command line and in Wireshark.

pub mod decode;
pub mod diff;
pub mod lua;
