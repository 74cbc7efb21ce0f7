//! Gathers the messages of one name, in a window of bounded size.

use crate::sighting::{Side, Sighting};
use foldhash::HashMap;
use sinckit_wire::Nanos;
use sinckit_wire::sinc::Header;
use std::collections::VecDeque;

const WINDOW_BYTES: usize = 48 << 20;
/// Of requests, and of results, in one episode.
const MOST_MESSAGES: usize = 2048;

/// Group, SeqNum and code.
type Name = (u32, u32, u16);

#[derive(Debug)]
pub(crate) struct Request {
    pub first: Sighting,
    /// Whether it came in more than once.
    pub is_repeated: bool,
    /// When it came out unchanged; in one capture, when it was last seen again.
    pub forwarded: Option<Nanos>,
}

/// A batch, or the individual requests that happen to share a name.
#[derive(Debug, Default)]
pub(crate) struct Episode {
    /// One for each source, in the order of arrival.
    pub requests: Vec<Request>,
    /// Without copies.
    pub results: Vec<Sighting>,
    /// A source sent two different requests, so it is unknown which one counted.
    pub is_muddled: bool,
    /// What went in with D=1, and so is no result when it comes out.
    passing: Vec<Sighting>,
    /// Outputs with D=0 that were read before their input.
    early: Vec<Sighting>,
    bytes: usize,
}

fn is_copy(a: &Sighting, b: &Sighting) -> bool {
    a.header == b.header && a.body == b.body
}

fn keep(messages: &mut Vec<Sighting>, sighting: Sighting) {
    if messages.len() < MOST_MESSAGES && !messages.iter().any(|kept| is_copy(kept, &sighting)) {
        messages.reserve_exact(usize::from(messages.is_empty()));
        messages.push(sighting);
    }
}

impl Episode {
    pub fn request_of(&self, source: u16) -> Option<&Request> {
        self.requests.iter().find(|request| request.first.header.source == source)
    }

    /// Whether the requests agree in all that the contributions of a batch must.
    pub fn is_uniform(&self) -> bool {
        let shape = |it: &Request| (it.first.header.sources, it.first.header.loopback);
        self.requests.windows(2).all(|pair| shape(&pair[0]) == shape(&pair[1]))
    }

    /// Whether it has as many sources as they say that there are.
    pub fn is_whole(&self) -> bool {
        let sources = self.requests.first().map(|request| request.first.header.sources.into());
        sources == Some(self.requests.len()) && self.is_uniform() && !self.is_muddled
    }

    pub fn is_sound(&self) -> bool {
        !self.is_muddled && self.requests.iter().all(|request| !request.first.is_damaged)
    }

    /// Whether a result went in, and only its request came out.
    pub fn is_backwards(&self) -> bool {
        let is_its_request = |output: &Sighting| {
            self.passing.iter().any(|input| Header { done: false, ..input.header } == output.header)
        };
        self.requests.is_empty() && self.early.iter().any(is_its_request)
    }

    /// Whether a source sends other bytes under a name that has had its answer.
    fn is_reused_by(&self, sighting: &Sighting) -> bool {
        let is_request = sighting.side != Side::Out && !sighting.header.done;
        is_request
            && !sighting.is_damaged
            && self.request_of(sighting.header.source).is_some_and(|request| {
                (!self.results.is_empty() || request.forwarded.is_some())
                    && !request.first.is_damaged
                    && !is_copy(&request.first, sighting)
            })
    }

    fn add(&mut self, sighting: Sighting) {
        match (sighting.header.done, sighting.side) {
            (true, Side::In) => keep(&mut self.passing, sighting),
            (true, _) => keep(&mut self.results, sighting),
            (false, Side::Out) => {
                if !self.forward(&sighting) {
                    keep(&mut self.early, sighting);
                }
            }
            (false, _) => self.add_request(sighting),
        }
    }

    /// Whether the request was there.
    fn forward(&mut self, output: &Sighting) -> bool {
        let request = self.requests.iter_mut().find(|request| is_copy(&request.first, output));
        request.map(|request| request.forwarded.get_or_insert(output.time)).is_some()
    }

    fn add_request(&mut self, first: Sighting) {
        let is_full = self.requests.len() == MOST_MESSAGES;
        match self.requests.iter_mut().find(|it| it.first.header.source == first.header.source) {
            None if is_full => self.is_muddled = true,
            None => {
                self.requests.reserve_exact(usize::from(self.requests.is_empty()));
                self.requests.push(Request { first, is_repeated: false, forwarded: None });
            }
            Some(_) if first.is_damaged => {}
            Some(earlier) if earlier.first.is_damaged => {
                *earlier = Request { first, is_repeated: true, forwarded: None };
            }
            Some(earlier) if !is_copy(&earlier.first, &first) => self.is_muddled = true,
            Some(earlier) if first.side == Side::Either => earlier.forwarded = Some(first.time),
            Some(earlier) => earlier.is_repeated = true,
        }
    }

    fn close(mut self) -> Self {
        let mut early = std::mem::take(&mut self.early);
        early.retain(|output| !self.forward(output));
        self.early = early;
        self.results.retain(|result| !self.passing.iter().any(|input| is_copy(input, result)));
        self
    }
}

/// The oldest episode leaves when there is no room, so that no clock needs to be trusted.
#[derive(Default)]
pub(crate) struct Window {
    episodes: VecDeque<(Name, Episode)>,
    /// How many have left, which turns a serial number into an index.
    left: usize,
    serials: HashMap<Name, usize>,
    bytes: usize,
}

impl Window {
    pub fn add(&mut self, sighting: Sighting, mut weigh: impl FnMut(&Episode)) {
        let Header { group, seq, op, .. } = sighting.header;
        let name = (group, seq, op);
        let mut bytes = size_of::<Request>() + sighting.body.len();
        let open = self.serials.get(&name).map(|serial| serial - self.left);
        let open = open.filter(|&index| !self.episodes[index].1.is_reused_by(&sighting));
        let index = open.unwrap_or_else(|| {
            self.serials.insert(name, self.left + self.episodes.len());
            self.episodes.push_back((name, Episode::default()));
            bytes += size_of::<Episode>();
            self.episodes.len() - 1
        });
        let episode = &mut self.episodes[index].1;
        episode.add(sighting);
        episode.bytes += bytes;
        self.bytes += bytes;
        while self.bytes > WINDOW_BYTES
            && let Some((name, episode)) = self.episodes.pop_front()
        {
            if self.serials.get(&name) == Some(&self.left) {
                self.serials.remove(&name);
            }
            self.left += 1;
            self.bytes -= episode.bytes;
            weigh(&episode.close());
        }
    }

    pub fn finish(self, mut weigh: impl FnMut(&Episode)) {
        self.episodes.into_iter().for_each(|(_, episode)| weigh(&episode.close()));
    }
}
