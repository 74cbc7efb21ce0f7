//! Tells the inputs from the outputs among the frames of one name.
//!
//! Where the frames allow several readings, it takes one in which the switch did right, and marks
//! what it had to guess. The coverage then decides whether the guesses leave room for a fault.

mod copies;
mod echoes;

use super::glimpse::{Glimpse, Key};
use super::habits::Habits;
use super::points::Points;
use crate::Side;
use sinckit_wire::Nanos;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Part {
    Open,
    /// An input that a result stands for.
    Answered,
    /// An input that came out again.
    Passed,
    /// An input, and nothing came of it.
    Alone,
    /// An input that may as well be the forward of a contribution which was counted.
    Repeat,
    Result,
    Forward,
    /// A forward that only its being second tells from its input.
    Guess,
    /// A guess whose IP ID suggests a retransmission.
    Renumbered,
    /// Taken for what became of an input that would otherwise be lost.
    Altered,
    /// An output whose input is not in the capture.
    Orphan,
    /// One of the copies that the mirror makes of every frame.
    Double,
    /// A copy of a request, or of an output, that is one too many unless the mirror made it.
    Echo(Side),
}

impl Part {
    #[inline]
    pub fn side(self) -> Option<Side> {
        match self {
            Self::Open | Self::Answered | Self::Passed | Self::Alone | Self::Repeat => {
                Some(Side::In)
            }
            Self::Double | Self::Echo(_) => None,
            _ => Some(Side::Out),
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Member {
    /// Its `side` becomes all that is known before the reading.
    pub glimpse: Glimpse,
    pub serial: u64,
    pub part: Part,
}

impl Member {
    pub fn new(glimpse: Glimpse, serial: u64) -> Self {
        Self { glimpse, serial, part: Part::Open }
    }

    #[inline]
    pub fn is(&self, side: Side) -> bool {
        self.part != Part::Open && self.part.side() == Some(side)
    }
}

/// What holds for every name of a capture.
#[derive(Clone, Copy, Debug)]
pub(super) struct Terms {
    pub horizon: Nanos,
    /// By how much a mirror may delay one frame against another.
    pub jitter: Nanos,
    pub may_duplicate: Option<bool>,
    /// The device makes results, where a proxy only passes them on.
    pub computes: bool,
    /// Before this, an output's input may precede the capture.
    pub settled_from: Nanos,
    /// After this, an input's output may follow the capture.
    pub settled_until: Nanos,
}

/// Buffers that go from reading to reading.
#[derive(Debug, Default)]
pub(super) struct Scratch {
    claims: Vec<Nanos>,
    stack: Vec<usize>,
}

pub(super) struct Reading<'r> {
    pub terms: &'r Terms,
    pub points: &'r Points<'r>,
    pub habits: &'r Habits,
    pub scratch: &'r mut Scratch,
}

/// What the copies of one packet must know of the rest of their name.
#[derive(Clone, Copy)]
struct Context {
    is_batch: bool,
    first_result: Option<Nanos>,
}

fn same_source(a: &Member, b: &Member) -> bool {
    a.glimpse.header.source == b.glimpse.header.source
}

pub(super) fn same_packet(a: &Member, b: &Member) -> bool {
    (a.glimpse.print, a.glimpse.is_damaged) == (b.glimpse.print, b.glimpse.is_damaged)
}

impl Reading<'_> {
    /// Gives each member its part, and an output a time no earlier than its input's. It leaves
    /// them sorted by source and packet.
    pub fn read(&mut self, members: &mut [Member]) {
        for Member { glimpse, .. } in members.iter_mut() {
            glimpse.side = (self.points.side(glimpse.point).0)
                .or(glimpse.side)
                .or_else(|| self.habits.side_of(glimpse));
        }
        if members.iter().any(|member| member.glimpse.is_partial) {
            self.credit_partials(members);
        }
        members.sort_unstable_by_key(|Member { glimpse, serial, .. }| {
            (glimpse.header.source, glimpse.is_damaged, glimpse.print, glimpse.time, *serial)
        });
        self.drop_doubles(members);
        self.find_results(members);
        let results = members.iter().filter(|member| member.part == Part::Result);
        let context = Context {
            is_batch: matches!(members[0].glimpse.key, Key::Sinc(name) if name.source.is_none()),
            first_result: results.map(|result| result.glimpse.time).min(),
        };
        let mut overtaken = None;
        for of_source in members.chunk_by_mut(same_source) {
            self.find_returned(of_source);
            overtaken = overtaken.max(self.read_source(of_source, context));
            self.find_altered(of_source);
        }
        self.drop_surplus_results(members, context);
        for member in members.iter_mut().filter(|member| member.is(Side::Out)) {
            let time = &mut member.glimpse.time;
            *time += self.habits.shift;
            if let Some(input) = overtaken.filter(|input| input - *time <= self.terms.jitter) {
                *time = input.max(*time);
            }
        }
    }

    /// Where the hosts are on trial, what follows no request of its source is a host's own packet.
    pub fn blame_hosts(&self, members: &mut [Member]) {
        let is_unasked = |of_source: &&mut [Member]| !of_source.iter().any(|it| it.is(Side::In));
        for member in members.chunk_by_mut(same_source).filter(is_unasked).flatten() {
            let may_be_late =
                member.glimpse.time < self.terms.settled_from && self.habits.sees_outputs;
            if member.glimpse.side.is_none() && member.is(Side::Out) && !may_be_late {
                member.part = Part::Alone;
            }
        }
    }

    /// A result bears the source of the packet that brought it about, so that a repeat has its own.
    /// A partial does not, and gets that of the latest contribution before it.
    fn credit_partials(&mut self, members: &mut [Member]) {
        members.sort_unstable_by_key(|member| (member.glimpse.time, member.serial));
        self.scratch.stack.clear();
        let mut is_first = true;
        for at in 0..members.len() {
            let Glimpse { header, side, is_partial, .. } = members[at].glimpse;
            if is_partial && let Some(cause) = self.scratch.stack.pop() {
                let (cause, own) = (members[cause].glimpse.header, &mut members[at].glimpse.header);
                // With L=1, a child's result stands for its first contribution.
                if !(std::mem::take(&mut is_first) && cause.loopback) {
                    (own.source, own.loopback) = (cause.source, cause.loopback);
                }
            } else if !header.done && side != Some(Side::Out) {
                self.scratch.stack.push(at);
            }
        }
    }

    /// D=1 marks a result, unless the packet only passes through.
    fn find_results(&self, members: &mut [Member]) {
        let is_request =
            |member: &Member| !member.glimpse.header.done && member.glimpse.side != Some(Side::Out);
        let is_sound_done =
            |member: &Member| member.glimpse.header.done && !member.glimpse.is_damaged;
        if !self.terms.computes || !members.iter().any(is_request) {
            return;
        }
        let any_is_sound = members.iter().any(is_sound_done);
        for of_source in members.chunk_by_mut(same_source) {
            let has_asked = of_source.iter().any(is_request);
            let is_served = of_source.iter().any(is_sound_done);
            for copies in of_source.chunk_by_mut(same_packet) {
                let Glimpse { header, is_damaged, is_partial, time, .. } = copies[0].glimpse;
                let open = copies.iter().filter(|copy| copy.part == Part::Open);
                let inputs = open.clone().filter(|copy| copy.glimpse.side != Some(Side::Out));
                let passes = !(has_asked || is_partial) && open.count() > 1 && inputs.count() > 0
                    || copies.iter().any(|copy| copy.glimpse.side == Some(Side::In));
                // Damage may have set D in a request.
                let is_needed = !(if header.loopback { is_served } else { any_is_sound })
                    && has_asked
                    && time <= self.terms.settled_until;
                for copy in copies.iter_mut().filter(|copy| copy.part == Part::Open) {
                    let is_out = copy.glimpse.side == Some(Side::Out);
                    if header.done && !passes && (!is_damaged || is_needed || is_out) {
                        copy.part = Part::Result;
                    }
                }
            }
        }
    }

    /// With L=1, what goes back to its source came out of the switch, whatever its D says.
    fn find_returned(&self, of_source: &mut [Member]) {
        let is_request = |member: &Member| {
            let glimpse = &member.glimpse;
            member.part == Part::Open
                && glimpse.header.loopback
                && !glimpse.header.done
                && !glimpse.is_damaged
        };
        let requests = of_source.iter().filter(|member| is_request(member));
        let Some(sent) =
            requests.min_by_key(|it| (it.glimpse.time, it.serial)).map(|it| it.glimpse)
        else {
            return;
        };
        for Member { glimpse, .. } in of_source.iter_mut().filter(|member| is_request(member)) {
            if glimpse.dst == sent.src && sent.src != sent.dst && sent.side != Some(Side::Out) {
                glimpse.side = glimpse.side.or(Some(Side::Out));
            }
        }
    }

    /// Gives the time of the latest input that the capture has behind its own output.
    fn read_source(&mut self, members: &mut [Member], context: Context) -> Option<Nanos> {
        let mut claims = std::mem::take(&mut self.scratch.claims);
        claims.clear();
        let results = members.iter().filter(|member| member.part == Part::Result);
        let has_own = results.clone().any(|result| !result.glimpse.is_partial);
        // One request gets all its parities at once.
        let first = results.clone().next().map(|result| result.glimpse.print);
        let results =
            results.filter(|it| !it.glimpse.is_encoding || Some(it.glimpse.print) == first);
        claims.extend(results.map(|result| result.glimpse.time));
        claims.sort_unstable();
        // A batch's result stands for every source. With L=1 each has one of its own.
        if !members[0].glimpse.header.loopback || !has_own {
            let shared = context.first_result.filter(|first| claims.first() != Some(first));
            claims.splice(..0, shared);
        } else if let Some(first) = context.first_result {
            claims[0] = first;
        }
        let is_open = |copies: &[Member]| copies.iter().any(|copy| copy.part == Part::Open);
        let is_request = |copies: &[Member]| is_open(copies) && !copies[0].glimpse.header.done;
        let is_sound = |copies: &&[Member]| is_request(copies) && !copies[0].glimpse.is_damaged;
        let sound = members.chunk_by(same_packet).filter(is_sound).count();
        if sound > 1 {
            // A host reused the name, and which result is whose is anyone's guess.
            claims.fill(Nanos::MAX);
        }
        let (mut left, mut overtaken) = (&claims[..], None);
        for copies in members.chunk_by_mut(same_packet).filter(|copies| is_open(copies)) {
            let taken = match sound {
                _ if !is_request(copies) || sound > 0 && copies[0].glimpse.is_damaged => 0,
                0 | 1 => left.len(),
                _ => left.len().min(copies.len() % 2),
            };
            overtaken = overtaken.max(self.read_copies(copies, &left[..taken], context));
            left = &left[taken..];
        }
        self.scratch.claims = claims;
        overtaken
    }

    /// Of two packets of one source that nothing came of, the later is what became of the earlier.
    fn find_altered(&self, members: &mut [Member]) {
        let is_lost = |member: &Member| member.part == Part::Alone;
        let lost = members.iter().enumerate().filter(|(_, member)| is_lost(member));
        let Some((first, _)) = lost.min_by_key(|(_, member)| (member.glimpse.time, member.serial))
        else {
            return;
        };
        let sent = members[first];
        let is_its_output = |member: &&mut Member| {
            let (sent, came) = (&sent.glimpse, &member.glimpse);
            is_lost(member)
                && came.side.is_none()
                && (self.points.is_mirror(came.point) || came.path() != sent.path())
                && (came.print, came.is_damaged) != (sent.print, sent.is_damaged)
                // A damaged packet may be dropped, unless it leaves mended.
                && (!sent.is_damaged || sent.print == came.print)
                && came.time - sent.time <= self.terms.horizon
                && came.time <= self.terms.settled_until
        };
        if members.iter().all(|member| !member.is(Side::Out) && member.part != Part::Answered)
            && let Some(output) = members.iter_mut().find(is_its_output)
        {
            output.part = Part::Altered;
        }
    }
}
