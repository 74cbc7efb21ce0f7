//! Tells a flow that has moved from packets that were still queued on the way that it left.

use super::signals::QUIET;
use sinckit_wire::Nanos;

/// One packet.
#[derive(Clone, Copy, Debug)]
pub(super) struct Passing {
    pub time: Nanos,
    /// Its place in the flow, if it has a PSN or a TCP sequence number. It wraps.
    pub position: Option<u32>,
}

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Order {
    furthest: Option<(u32, Nanos)>,
    /// When a packet last took the present way.
    present: Nanos,
    /// When the flow last moved, or a packet since then took another way.
    other: Option<Nanos>,
}

impl Order {
    /// Says whether a packet on another way is a move. Only the flow's newest packet can be one;
    /// without numbers, one of the two ways must have been unused for `hold`.
    #[inline]
    pub fn moves(&mut self, is_elsewhere: bool, packet: Passing, hold: Nanos) -> bool {
        let Passing { time, position } = packet;
        let is_newest = position.map(|position| {
            // Numbers that have long stayed behind have started over.
            let is_newest = self.furthest.is_none_or(|(furthest, since)| {
                position.wrapping_sub(furthest) as i32 > 0 || (time - since).abs() > QUIET
            });
            if is_newest {
                self.furthest = Some((position, time));
            }
            is_newest
        });
        if !is_elsewhere {
            self.present = time;
            return false;
        }
        let is_unused = |last: Nanos| (time - last).abs() > hold;
        let was_unused = self.other.replace(time).is_none_or(is_unused);
        let moves = is_newest.unwrap_or(was_unused || is_unused(self.present));
        if moves {
            self.present = time;
        }
        moves
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The indexes of the packets that are moves. Each has its way and its position.
    fn moves(packets: &[(char, u32)], is_numbered: bool) -> Vec<usize> {
        let (mut order, mut present, mut moves) = (Order::default(), packets[0].0, Vec::new());
        for (index, &(way, position)) in packets.iter().enumerate() {
            let packet =
                Passing { time: index as Nanos, position: is_numbered.then_some(position) };
            if order.moves(way != present, packet, 2) {
                present = way;
                moves.push(index);
            }
        }
        moves
    }

    #[test]
    fn a_queue_that_drains_is_no_move_back() {
        let ways = "ababbbbaaa".chars();
        let positions = [0, 2, 1, 3, 4, 5, 6, 7, 8, 9].map(|at: u32| at.wrapping_sub(2));
        let packets: Vec<_> = ways.zip(positions).collect();
        assert_eq!([moves(&packets, true), moves(&packets, false)], [[1, 7]; 2]);
    }
}
