use sinckit_wire::{Frame, FrameBuf, Item, Merge, Nanos, Recorded, Source};

/// The lane and the time of each item, where drops have no time.
fn drain<S: Source>(lanes: Vec<S>) -> Result<Vec<(usize, Option<Nanos>)>, S::Error> {
    let (mut merge, mut seen) = (Merge::new(lanes), Vec::new());
    while merge.advance()? {
        let time = if let Item::Frame(frame) = merge.item() { Some(frame.time) } else { None };
        seen.push((merge.lane(), time));
    }
    assert!(!merge.advance()?, "the end is final");
    Ok(seen)
}

fn merged(lanes: &[&[Nanos]]) -> Vec<(usize, Nanos)> {
    let at = |&time: &Nanos| FrameBuf { time, ..FrameBuf::default() };
    let lanes: Vec<Vec<_>> = lanes.iter().map(|times| times.iter().map(at).collect()).collect();
    let Ok(seen) = drain(lanes.iter().map(|frames| Recorded::new(frames)).collect());
    seen.into_iter().map(|(lane, time)| (lane, time.unwrap())).collect()
}

#[test]
fn frames_come_by_time_and_ties_by_lane() {
    assert_eq!(
        merged(&[&[2, 5, 5], &[], &[1, 5, 9]]),
        [(2, 1), (0, 2), (0, 5), (0, 5), (2, 5), (2, 9)]
    );
    assert_eq!(merged(&[&[], &[4]]), [(1, 4)]);
    assert_eq!([merged(&[]), merged(&[&[]]), merged(&[&[], &[]])], [[], [], []]);
}

#[test]
fn a_lane_keeps_its_own_order_when_its_time_steps_back() {
    assert_eq!(merged(&[&[5, 1]]), [(0, 5), (0, 1)]);
    assert_eq!(merged(&[&[5, 1], &[3, 6]]), [(1, 3), (0, 5), (0, 1), (1, 6)]);
}

type Step = Result<Item<'static>, &'static str>;

struct Scripted(std::vec::IntoIter<Step>, Option<Item<'static>>);

impl Source for Scripted {
    type Error = &'static str;

    fn advance(&mut self) -> Result<bool, Self::Error> {
        self.1 = self.0.next().transpose()?;
        Ok(self.1.is_some())
    }

    fn item(&self) -> Item<'_> {
        self.1.unwrap()
    }
}

#[test]
fn drops_come_at_once_and_errors_come_through() {
    let at = |time| Ok(Item::Frame(Frame::ethernet(time, &[])));
    let run = |second: Vec<Step>| {
        drain([vec![at(2), at(3)], second].map(|steps| Scripted(steps.into_iter(), None)).into())
    };
    let seen = run(vec![at(1), Ok(Item::Drops { port: 0, count: 1 }), at(9)]);
    assert_eq!(seen, Ok(vec![(1, Some(1)), (1, None), (0, Some(2)), (0, Some(3)), (1, Some(9))]));
    assert_eq!(run(vec![at(1), Err("broken")]), Err("broken"));
}
