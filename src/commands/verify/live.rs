//! Judges what crosses this machine's interfaces, as it happens.

use super::judging::Judging;
use super::ports::Ports;
use super::{Args, Print, Terms};
use crate::dialects::{Dialects, Inbound};
use crate::shard::Start;
use crate::tell;
use anyhow::bail;
use sinckit_replay::{Interface, Interrupt, Listener, Listening, now};
use sinckit_verify::{Counts, Evidence, Report};
use sinckit_wire::text::count;
use sinckit_wire::units::{MILLISECOND, SECOND};
use sinckit_wire::{Frame, Nanos, Origin, Port};
use std::path::Path;

/// How often drops are asked for, and findings printed.
const ROUND: Nanos = 100 * MILLISECOND;
/// The kernel stamps a frame a moment before we can read it.
const DELIVERY: Nanos = 20 * MILLISECOND;
/// So long before its start time it listens, so as to miss nothing of senders that have the same.
const LEAD: Nanos = 500 * MILLISECOND;

/// Also gives the error that ended the run early, since the hours before it still count.
pub fn judge(
    args: &Args,
    mut terms: Terms<'_>,
    start_at: Option<Start>,
    dialects: &Dialects,
    print: Print<'_>,
) -> anyhow::Result<(Report, anyhow::Result<()>)> {
    let names = &args.interfaces;
    if let Some(twice) = (1..names.len()).find(|&at| names[..at].contains(&names[at])) {
        bail!("the interface {} is given twice", names[twice]);
    }
    let interfaces =
        names.iter().map(|name| Interface::find(name)).collect::<Result<Vec<_>, _>>()?;
    // A sender that starts meanwhile then chooses a path that a capture sees.
    let listen = || Listener::open(&interfaces, &Listening::default());
    let placeholder = start_at.map(|_| listen()).transpose()?;
    start_at.inspect(|start| start.wait(LEAD));
    let interrupt = Interrupt::catch();
    let listener = listen()?;
    drop(placeholder);

    let mut ports = Ports::new(&terms.setup);
    let lane = ports.add_lane(Path::new(""));
    (0..names.len()).for_each(|port| _ = ports.point(lane, port as Port, names));
    ports.keep_apart(&mut terms);
    (terms.options.files, terms.options.one_clock) = (names.clone(), true);
    let options = terms.options.clone();
    let mut capture = Judging::new(&mut terms, &options);
    capture.describe(&ports, &[]);

    let start = now();
    capture.tick(start);
    let inbound = Inbound::new(dialects, Path::new(""));
    let mut soak =
        Soak { listener, names, inbound, capture, frames: vec![0; names.len()], drops: 0 };
    let until = args.duration.map_or("until Ctrl-C".into(), |duration| format!("for {duration}"));
    tell(format_args!("ready: judging {} {until}", names.join(", ")));
    let from = start_at.map_or(start, |Start(time)| time.max(start));
    let end = args.duration.map_or(Nanos::MAX, |duration| from + duration.0);
    let ending = soak.run(start..end, args.status.0, &interrupt, print);
    let mut report = soak.capture.finish(&Evidence::default());
    // A stored result has no exit status to tell of it.
    report
        .warnings
        .extend(ending.as_ref().err().map(|why| format!("the run ended early: {why:#}")));
    Ok((report, ending))
}

struct Soak<'a> {
    listener: Listener,
    names: &'a [String],
    inbound: Inbound,
    capture: Judging<'a>,
    /// By port.
    frames: Vec<u64>,
    drops: u64,
}

impl Soak<'_> {
    fn run(
        &mut self,
        time: std::ops::Range<Nanos>,
        status_every: Nanos,
        interrupt: &Interrupt,
        print: Print<'_>,
    ) -> anyhow::Result<()> {
        let mut last_status = time.start;
        loop {
            let is_last = interrupt.is_raised() || now() + ROUND >= time.end;
            let until = if interrupt.is_raised() { now() } else { time.end.min(now() + ROUND) };
            let read = self.read(until);
            self.count_drops();
            read?;
            if is_last {
                return Ok(());
            }
            for finding in self.capture.confirm() {
                let (at, text) =
                    (clock(now() - time.start), sinckit_report::finding_text(&finding));
                // The run goes on without its terminal.
                let _ = print(&format!("[{at}] {text}\n"));
            }
            if status_every > 0 && now() - last_status >= status_every {
                last_status = now();
                tell(status(last_status - time.start, &self.capture.counts()));
            }
        }
    }

    /// Takes every frame that came before `until`, and at most one more.
    fn read(&mut self, until: Nanos) -> anyhow::Result<()> {
        loop {
            let asked = now();
            let Some(frame) = self.listener.next(until)? else {
                if asked < until {
                    continue;
                }
                self.capture.tick(until - DELIVERY);
                return Ok(());
            };
            let number = &mut self.frames[frame.port as usize];
            *number += 1;
            let origin = Origin { file: frame.port, number: *number };
            self.capture.frame(&self.inbound.read(&Frame { origin, ..frame }, self.names)?);
            if frame.time >= until {
                return Ok(());
            }
        }
    }

    fn count_drops(&mut self) {
        let all = (0..self.frames.len()).map(|port| self.listener.drops(port as Port)).sum();
        let before = std::mem::replace(&mut self.drops, all);
        if before == 0 && all > 0 {
            tell("warning: the capture drops frames, so from here on a missing one is no finding");
        }
        self.capture.drops(all - before);
    }
}

fn clock(elapsed: Nanos) -> String {
    let seconds = elapsed / SECOND;
    format!("{}:{:02}:{:02}", seconds / 3600, seconds / 60 % 60, seconds % 60)
}

fn status(elapsed: Nanos, counts: &Counts) -> String {
    format!(
        "[{}] {} ({} SINC), {}, {} dropped by the capture",
        clock(elapsed),
        count(counts.frames, "frame"),
        counts.sinc,
        count(counts.violations, "violation"),
        counts.drops
    )
}
