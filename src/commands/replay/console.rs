//! The user at the terminal, during a replay.

use crate::tell;
use sinckit_replay::{Audience, Interrupt};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::sync::{Mutex, PoisonError};
use std::time::Duration;
use std::{io, thread};

pub struct Console {
    interrupt: Interrupt,
    /// A thread of its own reads them, since Ctrl-C does not end a read.
    lines: Mutex<Option<Receiver<String>>>,
}

impl Console {
    pub fn new(interrupt: &Interrupt) -> Self {
        Self { interrupt: interrupt.clone(), lines: Mutex::default() }
    }

    fn read_line(&self) -> Option<String> {
        let mut lines = self.lines.lock().unwrap_or_else(PoisonError::into_inner);
        let lines = lines.get_or_insert_with(|| {
            let (give, lines) = mpsc::sync_channel(0);
            thread::spawn(move || {
                io::stdin().lines().map_while(Result::ok).try_for_each(|line| give.send(line))
            });
            lines
        });
        loop {
            match lines.recv_timeout(Duration::from_millis(50)) {
                Err(RecvTimeoutError::Timeout) if !self.interrupt.is_raised() => {}
                line => return line.ok(),
            }
        }
    }
}

impl Audience for Console {
    fn tell(&self, message: &str) {
        tell(message);
    }

    fn step(&self, next: &str) -> u64 {
        loop {
            tell(format_args!("next: {next}. Enter sends it, a number sends that many, q ends"));
            match self.read_line().as_deref().map(str::trim) {
                Some("") => return 1,
                None if !self.interrupt.is_raised() => {
                    tell("warning: standard input has ended, so the rest is not sent");
                    return 0;
                }
                None | Some("q") => return 0,
                Some(answer) => {
                    if let Ok(count @ 1..) = answer.parse() {
                        return count;
                    }
                }
            }
        }
    }
}
