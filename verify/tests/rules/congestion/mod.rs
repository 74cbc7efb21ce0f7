//! The boundaries of the rules of congestion management. Times are in microseconds.

mod bench;
mod hosts;
mod incast;
mod marks;
mod moves;
mod notices;
mod tags;
mod views;
