//! How far the reading or writing of a file has come.

use std::io::{self, Read};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

/// A count of bytes that another thread can watch. It moves once a buffer, not once a frame.
#[derive(Clone, Debug, Default)]
pub struct Gauge {
    done: Arc<AtomicU64>,
    total: Option<u64>,
}

impl Gauge {
    pub(crate) fn new(total: Option<u64>) -> Self {
        Self { total, ..Self::default() }
    }

    pub fn done(&self) -> u64 {
        self.done.load(Relaxed)
    }

    /// Not known for a pipe, or for an output.
    pub fn total(&self) -> Option<u64> {
        self.total
    }

    pub(crate) fn add(&self, bytes: usize) {
        self.done.fetch_add(bytes as u64, Relaxed);
    }
}

pub(crate) struct Gauged<R>(pub R, pub Gauge);

impl<R: Read> Read for Gauged<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.0.read(buffer).inspect(|&count| self.1.add(count))
    }
}
