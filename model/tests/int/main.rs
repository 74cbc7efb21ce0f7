//! The INT source, transit node and sink, each as a bump in the wire.

mod bench;
mod bytes;
mod carriers;
mod faults;
mod limits;
mod properties;
