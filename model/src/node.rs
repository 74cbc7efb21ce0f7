//! The one trait of everything that frames pass through.

use sinckit_wire::{Frame, Nanos, Port};

/// Where a switch sends all that goes on to its destination. A result with L=1 leaves on the port
/// of its request, so a caller that wants the two apart numbers the ports of hosts from 1.
pub const DESTINATION_PORT: Port = 0;

/// Takes a node's output: each frame has the time at which it leaves, and the port.
pub type Sink<'s> = dyn FnMut(&Frame<'_>) + 's;

/// A switch, a proxy or a host, with no clock and no socket of its own.
///
/// The caller brings the time, which must not run backwards, and calls [`Node::expire`] for every
/// deadline that falls due before the next frame. So one node serves files, a simulator and a wire.
pub trait Node {
    /// Takes a frame that arrives at `frame.time` on `frame.port`.
    fn receive(&mut self, frame: &Frame<'_>, sink: &mut Sink<'_>);

    /// When the node next has something to do of its own accord.
    fn deadline(&self) -> Option<Nanos>;

    /// Does what is due at `now`. Afterwards the deadline is later than `now`.
    fn expire(&mut self, now: Nanos, sink: &mut Sink<'_>);

    /// What it has left undone because its own tables were full, in a sentence.
    fn overflow(&self) -> Option<String> {
        None
    }

    /// Serves each deadline up to `time`, at its own moment.
    fn run_until(&mut self, time: Nanos, sink: &mut Sink<'_>) {
        while let Some(due) = self.deadline().filter(|&due| due <= time) {
            self.expire(due, sink);
        }
    }
}
