//! Pairs outputs with the inputs that they cannot have preceded.

use super::{FEWEST_PAIRS, SLIGHT};
use crate::placement::Located;
use crate::value::{Checker, Fit};
use foldhash::{HashMap, HashSet};
use sinckit_ops::{Mode, Operation};
use sinckit_wire::sinc::Header;
use sinckit_wire::{Frame, Nanos, Packet, Profile};

/// The MAC addresses, which a switch may change.
const ADDRESSES: usize = 12;

#[derive(Clone, Copy)]
struct Sinc<'a> {
    time: Nanos,
    header: Header,
    /// The operation and the data, if it is a well-formed part of a batch.
    batch: Option<(Operation, &'a [u8])>,
}

#[derive(Default)]
struct Sorted<'a> {
    began: Option<Nanos>,
    sinc: Vec<Sinc<'a>>,
    /// The times of the other frames, by their bytes.
    others: HashMap<&'a [u8], Vec<Nanos>>,
}

/// From each input to its output, by the two files' clocks, in rising order. Also whether some
/// other frame passed promptly, which shows that slow results are the switch's doing.
pub(super) fn between<'a>(
    inputs: impl Iterator<Item = Frame<'a>>,
    outputs: impl Iterator<Item = Frame<'a>>,
    profile: &Profile,
) -> (Vec<Nanos>, bool) {
    let (inputs, outputs) = (sort(inputs, profile), sort(outputs, profile));
    let mut delays = sinc_delays(&inputs, &outputs.sinc, profile);
    delays.sort_unstable();
    let is_prompt = outputs.others.iter().any(|(bytes, came)| {
        let sent = inputs.others.get(bytes).filter(|sent| sent.len() == came.len());
        let mut passages = sent.into_iter().flatten().zip(came).map(|(sent, came)| came - sent);
        passages.any(|delay| (0..=profile.sinc.slack.0 / 50).contains(&delay))
    });
    (delays, is_prompt)
}

fn sort<'a>(frames: impl Iterator<Item = Frame<'a>>, profile: &Profile) -> Sorted<'a> {
    let mut sorted = Sorted::default();
    for frame in frames {
        sorted.began.get_or_insert(frame.time);
        let mut packet = Packet::walk(&frame, profile);
        let frame =
            packet.mirrored(&frame).inspect(|inner| packet.rewalk(inner, profile)).unwrap_or(frame);
        match Located::find(&packet, frame.bytes) {
            Some(located) => sorted.sinc.push(Sinc::new(frame.time, &located, profile)),
            None => sorted
                .others
                .entry(frame.bytes.get(ADDRESSES..).unwrap_or_default())
                .or_default()
                .push(frame.time),
        }
    }
    sorted
}

fn sinc_delays(inputs: &Sorted<'_>, outputs: &[Sinc<'_>], profile: &Profile) -> Vec<Nanos> {
    let (began, inputs) = (inputs.began.unwrap_or(0), &inputs.sinc);
    let is_held = |sinc: &&Sinc<'_>| sinc.batch.is_some() && !sinc.header.done;
    let prompt: Vec<Sinc<'_>> = outputs.iter().filter(|sinc| !is_held(sinc)).copied().collect();
    let mut delays = pair(inputs, &prompt, began, profile);

    // The first copy of a repeated request, and a contribution that is forwarded, may have been
    // waiting. So they tell only of a clock that is behind.
    let mut names = HashSet::default();
    let mut firsts = inputs.clone();
    firsts.retain(|input| names.insert((input.name(), input.header.source)));
    let alone = |sinc: &Sinc<'_>| Sinc { batch: None, time: sinc.time, header: sinc.header };
    let [sent, forwarded] =
        [&firsts[..], outputs].map(|all| all.iter().filter(is_held).map(alone).collect::<Vec<_>>());
    let mut leads = pair(&sent, &forwarded, began, profile);
    if firsts.len() < inputs.len() {
        leads.extend(pair(&firsts, &prompt, began, profile));
    }
    // Where results lack their requests, a lone forward may be that of a later repeat's original.
    let asked: HashSet<_> = inputs.iter().map(Sinc::name).collect();
    let is_thin =
        leads.len() < FEWEST_PAIRS && prompt.iter().any(|result| !asked.contains(&result.name()));
    let least = if delays.is_empty() && !is_thin { Nanos::MIN } else { -SLIGHT };
    delays.extend(leads.into_iter().filter(|lead| (least..0).contains(lead)));
    delays
}

/// `began` is the time of the first input frame of any kind.
fn pair(inputs: &[Sinc<'_>], outputs: &[Sinc<'_>], began: Nanos, profile: &Profile) -> Vec<Nanos> {
    let mut sent: HashMap<_, Vec<&Sinc<'_>>> = HashMap::default();
    inputs.iter().for_each(|input| sent.entry(input.name()).or_default().push(input));
    let (mut pairs, mut unasked, mut answered) = (Vec::new(), Vec::new(), HashSet::default());
    let mut checker = Checker::new(profile.sinc.arithmetic());
    for output in outputs {
        if answered.insert(output.name()) {
            match sent.remove(&output.name()) {
                Some(inputs) => pairs
                    .extend(output.cause(&inputs, &mut checker).map(|time| [time, output.time])),
                None => unasked.push(output.time),
            }
        }
    }
    let unanswered = sent.values().filter(|inputs| is_once(inputs)).map(|inputs| inputs[0].time);
    let unpaired = [unanswered.collect(), unasked];
    // Pairs that are few among the packets between them are originals matched with repeats.
    let is_sparse = |side: usize| {
        let times = pairs.iter().map(|pair: &[Nanos; 2]| pair[side]);
        let span = times.clone().min()..=times.max();
        unpaired[side].iter().filter(|&&time| span.contains(&Some(time))).count() > pairs.len()
    };
    if is_sparse(0) || is_sparse(1) {
        return Vec::new();
    }
    if pairs.len() < FEWEST_PAIRS && !unpaired[1].is_empty() {
        pairs.retain(|[sent, came]| came - sent > -SLIGHT);
    }
    // So are early outputs at the very start, if most others are not early.
    let is_early = |&[sent, came]: &[Nanos; 2]| came < sent;
    if 2 * pairs.iter().filter(|pair| is_early(pair)).count() < pairs.len() {
        let slowest = pairs.iter().map(|[sent, came]| came - sent).max().unwrap_or(0);
        let start = began + slowest.min(profile.sinc.slack.0);
        pairs.retain(|pair| !is_early(pair) || pair[1] > start);
    }
    pairs.into_iter().map(|[sent, came]| came - sent).collect()
}

/// A name that came more often than it takes says nothing: which copy was answered?
fn is_once(inputs: &[&Sinc<'_>]) -> bool {
    inputs.len() == inputs[0].batch.map_or(1, |_| inputs[0].header.sources.into())
}

impl<'a> Sinc<'a> {
    fn new(time: Nanos, located: &Located<'_, 'a>, profile: &Profile) -> Self {
        let (header, message) = (located.header, located.message);
        let batch = message.layout(&header, &profile.sinc).ok().and_then(|layout| {
            let operation = layout.operation.filter(|op| op.operator().mode() == Mode::Batch)?;
            Some((operation, message.bytes.get(layout.data_start..).unwrap_or_default()))
        });
        Self { time, header, batch }
    }

    fn name(&self) -> (u32, u32, Option<u16>) {
        (self.header.group, self.header.seq, self.batch.is_none().then_some(self.header.source))
    }

    /// When the last input went in that this output depends on.
    fn cause(&self, inputs: &[&Sinc<'_>], checker: &mut Checker) -> Option<Nanos> {
        let last = inputs.iter().map(|input| input.time).max().filter(|_| is_once(inputs))?;
        // A result that lacks the last contribution may well be early.
        let is_right = |(operation, data)| {
            let contributions = inputs.iter().filter_map(|input| input.batch).map(|(_, data)| data);
            checker.check(operation, contributions, data) == Fit::Right
        };
        (self.time >= last || self.batch.is_none_or(is_right)).then_some(last)
    }
}
