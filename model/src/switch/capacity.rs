//! How much the switch holds, so that no input exhausts the machine's memory.

use sinckit_wire::text::count;

/// Of each: open batches, saved results, registers, and groups with registers.
pub(super) const CAPACITY: usize = if cfg!(test) { 4 } else { 2_000_000 };

#[derive(Default)]
pub(super) struct Overflow {
    pub declined: u64,
    pub forgotten: u64,
}

impl Overflow {
    pub fn describe(&self) -> Option<String> {
        let declined = (self.declined > 0).then(|| {
            format!(
                "{} went unperformed, because {CAPACITY} batches were open or as many registers \
                 or groups in use",
                count(self.declined, "request")
            )
        });
        let forgotten = (self.forgotten > 0).then(|| {
            format!(
                "over {CAPACITY} results came within `retain`, so it forgot {} early, and may \
                 have taken a repeat for new work",
                self.forgotten
            )
        });
        declined.into_iter().chain(forgotten).reduce(|first, second| first + "; " + &second)
    }
}

#[cfg(test)]
mod tests {
    use super::CAPACITY;
    use crate::{Behaviour, node};
    use sinckit_wire::sinc::{HEADER_LEN, Header};
    use sinckit_wire::{Endpoints, Envelope, Frame, Mac, Packet, Profile, Role, Setup};

    const FULL: u32 = CAPACITY as u32;

    fn sum(sources: u16, seq: u32) -> (Header, Vec<u32>) {
        (Header { op: 0x0101, sources, seq, ..Header::default() }, vec![1])
    }

    fn fetch_add(group: u32, source: u16) -> (Header, Vec<u32>) {
        (Header { op: 0x1002, group, source, ..Header::default() }, vec![1, 1, 0])
    }

    /// The results and the forwarded requests that come at once, and what the switch says of it.
    fn run(requests: impl Iterator<Item = (Header, Vec<u32>)>) -> ([u32; 2], Option<String>) {
        let (profile, behaviour) = (Profile::default(), Behaviour::default());
        let mut switch = node(Role::Switch, &profile, &Setup::default(), &behaviour).unwrap();
        let (src, dst) = ([10, 0, 0, 1].into(), [10, 0, 9, 9].into());
        let endpoints = Endpoints { src, dst, src_port: 50000, dst_port: 62000 };
        let (src_mac, dst_mac) = (Mac([2; 6]), Mac([4; 6]));
        let envelope = Envelope { src_mac, dst_mac, vlans: Vec::new(), endpoints };
        let mut outputs = [0; 2];
        for (header, data) in requests {
            let mut payload = vec![0; HEADER_LEN];
            header.emit(&mut payload);
            payload.extend(data.iter().flat_map(|word| word.to_be_bytes()));
            let bytes = envelope.build(&payload).unwrap();
            switch.receive(&Frame::ethernet(0, &bytes), &mut |frame| {
                let message = Packet::walk(frame, &profile).message(frame.bytes).unwrap();
                let header = Header::parse(message.bytes.first_chunk().unwrap());
                outputs[usize::from(!header.done)] += 1;
            });
        }
        (outputs, switch.overflow())
    }

    #[test]
    fn a_contribution_that_needs_one_batch_too_many_is_forwarded() {
        let opening = |batches| run((0..batches).map(|seq| sum(2, seq)));
        assert_eq!(opening(FULL), ([0, 0], None));
        let (outputs, told) = opening(FULL + 1);
        assert_eq!(outputs, [0, 1]);
        assert!(told.unwrap().starts_with("1 request went unperformed"));
    }

    #[test]
    fn a_group_counts_even_when_its_registers_are_back_at_0() {
        let undone = |group| {
            let (header, _) = fetch_add(group, 2);
            [fetch_add(group, 1), (header, vec![1, u32::MAX, 0])]
        };
        let after = |groups| run((0..groups).flat_map(undone).chain([fetch_add(99, 1)]));
        assert_eq!(after(FULL - 1), ([2 * FULL - 1, 0], None));
        let (outputs, told) = after(FULL);
        assert_eq!(outputs, [2 * FULL, 1]);
        assert!(told.unwrap().starts_with("1 request went unperformed"));
    }

    #[test]
    fn results_of_batches_that_are_forgotten_early_are_told() {
        let before_one_more = |saved| run((0..=saved).map(|seq| sum(1, seq)));
        assert_eq!(before_one_more(FULL), ([FULL + 1, 0], None));
        let (outputs, told) = before_one_more(FULL + 1);
        assert_eq!(outputs, [FULL + 2, 0]);
        assert!(told.unwrap().contains("so it forgot 1 early"));
    }

    #[test]
    fn results_of_requests_that_are_forgotten_early_are_told() {
        let from = |sources| run((0..sources).map(|source| fetch_add(7, source)));
        assert_eq!(from(FULL as u16), ([FULL, 0], None));
        let (outputs, told) = from(1024);
        assert_eq!(outputs, [1024, 0]);
        assert!(told.unwrap().contains("so it forgot 1024 early"));
    }
}
