//! What a switch has to do later.

use sinckit_wire::{Nanos, Port};
use std::cmp::Reverse;
use std::collections::BinaryHeap;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Timer {
    Send,
    Release,
    RenewPause,
}

/// By time, kind and port. The three are one number, which compares without a branch.
#[derive(Default)]
pub(super) struct Timers(BinaryHeap<Reverse<i128>>);

impl Timers {
    #[inline]
    pub fn set(&mut self, time: Nanos, timer: Timer, port: Port) {
        self.0.push(Reverse(i128::from(time) << 64 | (timer as i128) << 32 | i128::from(port)));
    }

    #[inline]
    pub fn first(&self) -> Option<Nanos> {
        self.0.peek().map(|first| (first.0 >> 64) as Nanos)
    }

    #[inline]
    pub fn pop(&mut self) -> Option<(Timer, Port)> {
        let Reverse(first) = self.0.pop()?;
        let timer = [Timer::Send, Timer::Release, Timer::RenewPause][(first >> 32 & 3) as usize];
        Some((timer, first as Port))
    }
}
