//! The monitor on traffic whose truth is known.

mod bounds;
mod congestion;
mod fabric;
mod groups;
mod lab;
mod registers;
mod stalls;
