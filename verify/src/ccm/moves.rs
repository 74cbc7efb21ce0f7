//! When a switch moves a flow to another path, and when it must not.
//!
//! A path is chosen as a packet arrives, and old packets still leave the old port after a move. So
//! the packets of a flow are put back into the order of their arrival.

use super::flows::Key;
use super::{SETTLED, has_free_path, leeway};
use crate::clock::ROUNDING;
use crate::edges::Doubt;
use crate::fabric::{Bench, Crossing, End, PATIENCE, Passage};
use crate::finding::{Detail, about};
use crate::ledger::Charge;
use crate::{Rule, Side};
use sinckit_wire::units::MICROSECOND;
use sinckit_wire::{Nanos, Origin, Port};
use std::collections::VecDeque;

/// After such a pause, a flow is a new one.
pub(super) const IDLE: Nanos = PATIENCE / 2;
/// Packets that come in on two ports within this may be served in either order.
const AT_ONCE: Nanos = 2 * MICROSECOND;
const MOST_STEPS: usize = 1 << 14;

#[derive(Debug, Default)]
pub(super) struct Path {
    /// In order of arrival, from the first whose fate is not known.
    line: VecDeque<Step>,
    /// When its first and its latest packet arrived. The first may have been moved unseen.
    life: Option<[Nanos; 2]>,
    last: Option<Placed>,
    last_plain: Option<Nanos>,
    last_move: Option<Move>,
    /// When it last moved, or may have: its first packets may be dropped on another port.
    pub moved_at: Option<Nanos>,
    has_unplaced: bool,
    /// An upstream AR that is not yet answered.
    asked: Option<(Nanos, Origin)>,
    /// One that was not, unless no path was free.
    ignored: Option<Ignored>,
}

#[derive(Clone, Copy, Debug)]
struct Step {
    arrives: Nanos,
    serial: u64,
    in_port: Port,
    cc: bool,
    fate: Fate,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Fate {
    Waiting,
    Unknown,
    Left(Port, Origin),
    /// It is no packet of the flow, but an upstream AR for it.
    Asks(Origin),
}

#[derive(Clone, Copy, Debug)]
struct Placed {
    arrives: Nanos,
    in_port: Port,
    port: Port,
    origin: Origin,
}

/// It happened between these two packets.
#[derive(Clone, Copy, Debug)]
struct Move {
    old: Placed,
    new: Placed,
}

#[derive(Clone, Copy, Debug)]
struct Ignored {
    asked: (Nanos, Origin),
    stayed: Placed,
}

impl Path {
    pub fn is_open(&self) -> bool {
        !self.line.is_empty() || self.ignored.is_some()
    }

    pub fn port(&self) -> Option<Port> {
        self.last.map(|last| last.port)
    }

    pub fn arrive(&mut self, input: &Crossing, cc: bool) {
        let running = self.life.filter(|[_, latest]| input.arrives - latest < IDLE);
        self.life = Some([running.map_or(input.arrives, |[first, _]| first), input.arrives]);
        self.insert(input, cc, Fate::Waiting);
    }

    /// Whether dampening may keep the flow where it is at `time`.
    pub fn is_held(&self, bench: &Bench<'_>, (node, _): Key, time: Nanos) -> bool {
        let hold = bench.profile.ccm.hold.0 + 2 * bench.queues.load(node).latency;
        let placed = self.moved_at.max(self.life.map(|[first, _]| first));
        placed.is_none_or(|placed| time <= placed + hold)
    }

    pub fn ask(&mut self, notice: &Crossing) {
        self.insert(notice, false, Fate::Asks(notice.frame.origin));
    }

    fn insert(&mut self, input: &Crossing, cc: bool, fate: Fate) {
        let Crossing { arrives, serial, .. } = *input;
        let in_port = input.to.map_or(0, |end| end.port);
        let later = self.line.iter().rev().take_while(|step| step.arrives > arrives).count();
        self.line.reserve_exact(usize::from(self.line.is_empty()));
        self.line.insert(self.line.len() - later, Step { arrives, serial, in_port, cc, fate });
    }

    /// Gives the time of the first move that this shows.
    pub fn pass(
        &mut self,
        bench: &mut Bench<'_>,
        key: Key,
        passage: &Passage<'_>,
    ) -> Option<Nanos> {
        let input = passage.input?;
        let place = |step: &Step| (step.arrives, step.serial);
        if let Ok(at) = self.line.binary_search_by_key(&(input.arrives, input.serial), place) {
            let output = passage.output.filter(|_| !passage.is_ambiguous);
            let left = output.and_then(|it| Some(Fate::Left(it.from?.port, it.frame.origin)));
            self.line[at].fate = left.unwrap_or(Fate::Unknown);
        }
        self.read(bench, key, passage.output.map_or(Nanos::MIN, |output| output.time()))
    }

    /// Takes the steps whose fate is known, and which nothing that arrives from `now` on precedes.
    pub fn read(&mut self, bench: &mut Bench<'_>, key: Key, now: Nanos) -> Option<Nanos> {
        let (before, mut first_move) = (self.moved_at, None);
        while let Some(&step) = self.line.front() {
            let is_known = step.fate != Fate::Waiting && step.arrives <= now;
            if !is_known
                && self.line.len() < MOST_STEPS
                && step.arrives >= now.saturating_sub(SETTLED)
            {
                break;
            }
            self.line.pop_front();
            match step.fate {
                Fate::Asks(origin) => self.note_asked(bench, key, (step.arrives, origin)),
                Fate::Left(port, origin) => {
                    let Step { arrives, in_port, cc, .. } = step;
                    self.place(bench, key, Placed { arrives, in_port, port, origin }, cc);
                }
                _ => self.has_unplaced = true,
            }
            first_move = first_move.or(self.moved_at.filter(|_| self.moved_at != before));
            match (step.fate, step.cc) {
                (Fate::Asks(_), _) => {}
                (_, true) => self.asked = None,
                (_, false) => self.last_plain = Some(step.arrives),
            }
        }
        first_move
    }

    fn note_asked(&mut self, bench: &mut Bench<'_>, key: Key, asked: (Nanos, Origin)) {
        let is_plain = self.last.is_some_and(|last| Some(last.arrives) <= self.last_plain);
        bench.ledger.check(&[Rule::CcmReroutes], 1);
        if is_plain && !self.is_held(bench, key, asked.0) {
            self.asked.get_or_insert(asked);
        }
    }

    fn place(&mut self, bench: &mut Bench<'_>, key: Key, new: Placed, cc: bool) {
        let follows_unplaced = std::mem::take(&mut self.has_unplaced);
        let Some(old) = self.last.filter(|old| new.arrives - old.arrives < IDLE) else {
            self.moved_at = self.moved_at.max(follows_unplaced.then_some(new.arrives));
            (self.last, self.asked) = (Some(new), None);
            return;
        };
        // A move that was decided for earlier packets may take effect only now.
        let decided = old.arrives.min(new.arrives - leeway(bench, key.0));
        let is_cc = cc && self.last_plain.is_none_or(|plain| plain < decided);
        bench.ledger.check(&[Rule::CcmCcStays], usize::from(is_cc));
        if old.port == new.port {
            self.last = Some(new);
            let is_due = |asked: &mut (Nanos, _)| new.arrives > asked.0 + leeway(bench, key.0);
            if let Some(asked) = self.asked.take_if(is_due).filter(|_| !cc) {
                self.add_ignored(bench, key, Ignored { asked, stayed: new });
            }
        } else if old.in_port == new.in_port || new.arrives - old.arrives > AT_ONCE {
            (self.last, self.asked, self.moved_at) = (Some(new), None, Some(new.arrives));
            let earlier = self.last_move.replace(Move { old, new });
            judge_move(bench, key, earlier, Move { old, new }, is_cc);
        }
    }

    /// It keeps one that may yet be a violation: more time can only show more congestion.
    fn add_ignored(&mut self, bench: &mut Bench<'_>, key: Key, ignored: Ignored) {
        if self.ignored.is_none_or(|earlier| !earlier.had_choice(bench, key)) {
            self.ignored = Some(ignored);
        }
    }

    /// Judges an unanswered upstream AR, once the other ports' queues of that time are known.
    pub fn settle(&mut self, bench: &mut Bench<'_>, key @ (node, flow): Key, now: Nanos) {
        let is_due = |ignored: &mut Ignored| ignored.stayed.arrives < now - SETTLED;
        let Some(ignored) = self.ignored.take_if(is_due) else { return };
        if !ignored.had_choice(bench, key) {
            return;
        }
        let Ignored { asked: (time, origin), stayed } = ignored;
        let doubt = bench.edges.of_missing_output(time, time) | Doubt::INPUT_GAP;
        let charge = Charge::new(Rule::CcmReroutes).doubt(doubt);
        let port = bench.map.port_text(End { node, port: stayed.port });
        bench.charge(Some(node), charge, || {
            Detail::new(format!(
                "{flow} still left on {port} {} after an upstream AR, although another path was free",
                about(stayed.arrives - time)
            ))
            .frames([(Side::Out, stayed.origin), (Side::In, origin)])
        });
    }
}

impl Ignored {
    fn had_choice(&self, bench: &mut Bench<'_>, key: Key) -> bool {
        has_free_path(bench, key, self.stayed.port, self.asked.0..=self.stayed.arrives)
    }
}

fn judge_move(bench: &mut Bench<'_>, key: Key, earlier: Option<Move>, this: Move, is_cc: bool) {
    let ((node, flow), Move { old, new }) = (key, this);
    let (slack, hold) = (bench.profile.sinc.slack.0, bench.profile.ccm.hold);
    // The setup's outages are exact, where a file's times may be rounded.
    let is_forced =
        |step: Move| bench.map.changes_in(step.old.arrives - slack..=step.new.arrives + ROUNDING);
    if is_forced(this) {
        return;
    }
    let earlier = earlier.filter(|&earlier| !is_forced(earlier));
    let port = |placed: Placed| bench.map.port_text(End { node, port: placed.port });
    let frames = [(Side::Out, new.origin), (Side::Out, old.origin)];
    if is_cc {
        let text = format!("{flow} is CC traffic, but moved from {} to {}", port(old), port(new));
        let doubt = bench.edges.of_missing_input(new.arrives);
        let charge = Charge::new(Rule::CcmCcStays).doubt(doubt);
        return bench.charge(Some(node), charge, || Detail::new(text).frames(frames));
    }
    let jitter = bench.queues.load(node).latency;
    let hasty = earlier.filter(|earlier| new.arrives - earlier.old.arrives + jitter < hold.0);
    let detail = hasty.map(|earlier| {
        Detail::new(format!(
            "{flow} moved to {} and on to {} within {}, and `hold` is {hold}",
            port(earlier.new),
            port(new),
            about(new.arrives - earlier.old.arrives)
        ))
        .frames(frames)
        .frames([(Side::Out, earlier.new.origin), (Side::Out, earlier.old.origin)])
    });
    bench.ledger.check(&[Rule::CcmDampening], 1);
    if let Some(detail) = detail {
        bench.charge(Some(node), Charge::new(Rule::CcmDampening).doubt(Doubt::GAPS), || detail);
    }
}
