//! Pairs outputs with the inputs that they cannot have preceded.

use super::sighted::{Sighted, Sinc};
use super::{FEWEST_PAIRS, SLIGHT, prompt};
use crate::episode::Name;
use crate::value::{Checker, Fit};
use foldhash::{HashMap, HashSet};
use sinckit_wire::units::MICROSECOND;
use sinckit_wire::{Nanos, Profile};

/// So many pairs close together are no chance matches.
const STRETCH: usize = 5;

/// The first output of a name, and when the last input went in that it depends on.
struct Pair<'a> {
    sent: Nanos,
    output: &'a Sinc<'a>,
}

/// From each input to its output, by the two files' clocks, in rising order. Also whether some
/// other frame passed promptly, which shows that slow results are the switch's doing.
pub(super) fn between(
    inputs: &Sighted<'_>,
    outputs: &Sighted<'_>,
    profile: &Profile,
) -> (Vec<Nanos>, bool) {
    let mut delays = sinc_delays(inputs, &outputs.sinc, profile);
    let (mut is_prompt, shows_nothing) = (false, delays.is_empty());
    for (bytes, came) in &outputs.others {
        let Some(sent) = inputs.others.get(bytes).filter(|sent| sent.len() == came.len()) else {
            continue;
        };
        let mut passages = sent.iter().zip(came).map(|(sent, came)| came - sent);
        is_prompt |= passages.any(|delay| (0..=prompt(profile)).contains(&delay));
        if shows_nothing
            && sent.len() == 1
            && (-SLIGHT..=-MICROSECOND).contains(&(came[0] - sent[0]))
        {
            delays.push(came[0] - sent[0]);
        }
    }
    delays.sort_unstable();
    (delays, is_prompt)
}

/// How many outputs follow an input of theirs by at most `wait`, once `shift` is added to them.
pub(super) fn explained(
    inputs: &[Sinc<'_>],
    outputs: &[Sinc<'_>],
    shift: Nanos,
    wait: Nanos,
) -> usize {
    let mut sent: Vec<_> = inputs.iter().map(|input| (input.name(), input.time)).collect();
    sent.sort_unstable();
    let is_explained = |output: &&Sinc<'_>| {
        let (name, time) = (output.name(), output.time + shift);
        let first = sent.partition_point(|&input| input < (name, time - wait));
        sent.get(first).is_some_and(|&input| input < (name, time + MICROSECOND))
    };
    outputs.iter().filter(is_explained).count()
}

fn sinc_delays(inputs: &Sighted<'_>, outputs: &[Sinc<'_>], profile: &Profile) -> Vec<Nanos> {
    let (began, inputs) = (inputs.began.unwrap_or(0), &inputs.sinc);
    let is_held = |sinc: &&Sinc<'_>| sinc.batch.is_some() && !sinc.header.done;
    let prompt: Vec<Sinc<'_>> = outputs.iter().filter(|sinc| !is_held(sinc)).copied().collect();
    // A batch that was forwarded lacks no result.
    let released: HashSet<_> = outputs.iter().filter(is_held).map(Sinc::name).collect();
    let mut delays = pair(inputs, &prompt, &released, began, profile);

    // The first copy of a repeated request, and a contribution that is forwarded, may have been
    // waiting. So they tell only of a clock that is behind.
    let mut names = HashSet::default();
    let mut firsts = inputs.clone();
    firsts.retain(|input| names.insert((input.name(), input.header.source)));
    let alone = |sinc: &Sinc<'_>| Sinc { batch: None, time: sinc.time, header: sinc.header };
    let [sent, forwarded] =
        [&firsts[..], outputs].map(|all| all.iter().filter(is_held).map(alone).collect::<Vec<_>>());
    let mut leads = pair(&sent, &forwarded, &HashSet::default(), began, profile);
    if firsts.len() < inputs.len() {
        leads.extend(pair(&firsts, &prompt, &released, began, profile));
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
fn pair(
    inputs: &[Sinc<'_>],
    outputs: &[Sinc<'_>],
    released: &HashSet<Name>,
    began: Nanos,
    profile: &Profile,
) -> Vec<Nanos> {
    let mut sent: HashMap<_, Vec<&Sinc<'_>>> = HashMap::default();
    inputs.iter().for_each(|input| sent.entry(input.name()).or_default().push(input));
    let (mut pairs, mut unasked, mut last_output) = (Vec::new(), Vec::new(), HashMap::default());
    let mut checker = Checker::new(profile.sinc.arithmetic());
    for output in outputs {
        if last_output.insert(output.name(), output.time).is_none() {
            match sent.remove(&output.name()) {
                Some(inputs) => pairs
                    .extend(output.cause(&inputs, &mut checker).map(|sent| Pair { sent, output })),
                None => unasked.push(output.time),
            }
        }
    }
    sent.retain(|name, inputs| is_once(inputs) && !released.contains(name));
    let mut unanswered: Vec<Nanos> = sent.values().map(|inputs| inputs[0].time).collect();
    unanswered.sort_unstable();
    unasked.sort_unstable();
    // Pairs that are few among the packets between them are originals matched with repeats.
    let is_sparse = |pairs: &[Pair<'_>]| {
        count_within(&unanswered, pairs.iter().map(|pair| pair.sent)) > pairs.len()
            || count_within(&unasked, pairs.iter().map(|pair| pair.output.time)) > pairs.len()
    };
    if is_sparse(&pairs) {
        // A few such matches far apart make the true pairs look sparse too.
        let mut dense_until = 0;
        let kept = pairs.iter().enumerate().filter(|&(at, pair)| {
            if pairs.get(at..at + STRETCH).is_some_and(|stretch| !is_sparse(stretch)) {
                dense_until = at + STRETCH;
            }
            at < dense_until || (1 - SLIGHT..=prompt(profile)).contains(&pair.delay())
        });
        return kept.map(|(_, pair)| pair.delay()).collect();
    }
    if pairs.len() < FEWEST_PAIRS && !unasked.is_empty() {
        pairs.retain(|pair| pair.delay() > -SLIGHT);
    }
    // So are early outputs at the very start, if most others are not early.
    if 2 * pairs.iter().filter(|pair| pair.delay() < 0).count() < pairs.len() {
        let slowest = pairs.iter().map(Pair::delay).max().unwrap_or(0);
        let start = began + slowest.min(profile.sinc.slack.0);
        // But the repeat of an individual request would have an output of its own.
        let is_its_own = |pair: &Pair<'_>| {
            pair.delay() > -SLIGHT
                && pair.output.batch.is_none()
                && last_output[&pair.output.name()] < pair.sent
        };
        pairs.retain(|pair| pair.delay() >= 0 || pair.output.time > start || is_its_own(pair));
    }
    pairs.iter().map(Pair::delay).collect()
}

impl Pair<'_> {
    fn delay(&self) -> Nanos {
        self.output.time - self.sent
    }
}

/// How many of the `sorted` times lie between the first and the last of `times`.
fn count_within(sorted: &[Nanos], times: impl Iterator<Item = Nanos> + Clone) -> usize {
    times.clone().min().zip(times.max()).map_or(0, |(first, last)| {
        sorted.partition_point(|&time| time <= last) - sorted.partition_point(|&time| time < first)
    })
}

/// A name that came more often than it takes says nothing: which copy was answered?
fn is_once(inputs: &[&Sinc<'_>]) -> bool {
    inputs.len() == inputs[0].batch.map_or(1, |_| inputs[0].header.sources.into())
}

impl Sinc<'_> {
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
