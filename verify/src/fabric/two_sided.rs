//! One device, from what went in and what came out.

use super::{Crossing, Fabric, Map, PATIENCE};
use crate::clock::{Preview, ROUNDING};
use crate::finding::about;
use crate::lanes::{self, Overlap};
use crate::{Options, Side};
use foldhash::HashMap;
use sinckit_wire::units::MICROSECOND;
use sinckit_wire::{Frame, Graph, Item, Nanos, Port, Profile, Setup, Source, Topology};

impl<'a> Fabric<'a> {
    /// Reads a device's two sides in one pass. Each source is one capture, in order of time.
    /// `points` are the arguments of [`Self::describe`] for each port that has any.
    pub fn read<S: Source>(
        [inputs, outputs]: [Vec<S>; 2],
        points: &[(Port, Vec<String>, Option<Port>)],
        profile: &'a Profile,
        setup: &'a Setup,
        options: &'a Options,
    ) -> Result<Self, S::Error> {
        let [(inputs, input_overlap), (outputs, output_overlap)] =
            [inputs, outputs].map(lanes::merge);
        let (inputs, outputs) = (Preview::read(inputs, true)?, Preview::read(outputs, true)?);
        let mut map = match (&setup.topology.device, Topology::around(options.role)) {
            (Some(_), _) => Map::new(setup.topology.clone()),
            (None, Some(usual)) if is_played(&usual, outputs.frames()) => Map::new(usual),
            (None, _) => Map::lone(options.role),
        };
        map.device.into_iter().for_each(|device| map.capture_around(device));
        let mut fabric = Self::on(map, (profile, setup, options));
        for (port, names, place) in points {
            let names: Vec<&str> = names.iter().map(String::as_str).collect();
            fabric.describe_at(*port, &names, *place);
        }
        // A file in microseconds rounds down, which could put an output before its input.
        let is_coarse = outputs.frames().all(|frame| frame.time % MICROSECOND == 0)
            && inputs.frames().any(|frame| frame.time % MICROSECOND != 0);
        let rounding = if is_coarse { ROUNDING } else { 0 };
        let least =
            (!options.one_clock).then(|| least_delay(inputs.frames(), outputs.frames(), profile));
        let offset = least.flatten().filter(|least| !(-rounding..PATIENCE / 10).contains(least));
        fabric.stream.observed.clocks = offset.map(|offset| {
            format!(
                "the output's clock seems to be {} {} the input's, and that is allowed for; if \
                 both captures have one clock, say so with --one-clock",
                about(offset.abs()),
                if offset < 0 { "behind" } else { "ahead of" },
            )
        });
        let shifts = [0, rounding - offset.unwrap_or(0)];
        fabric.merge([inputs, outputs], [input_overlap, output_overlap], shifts)?;
        Ok(fabric)
    }

    fn merge<S: Source>(
        &mut self,
        mut sides: [S; 2],
        overlaps: [Overlap; 2],
        shifts: [Nanos; 2],
    ) -> Result<(), S::Error> {
        let mut next = [None; 2];
        for side in [0, 1] {
            next[side] = self.next_time(&mut sides[side], side, shifts[side])?;
        }
        while let Some((time, side)) = (0..2).filter_map(|side| Some((next[side]?, side))).min() {
            self.stream.bench.edges.overlap =
                [0, 1].map(|side| overlaps[side].get().map(|it| it.saturating_add(shifts[side])));
            if let Item::Frame(frame) = sides[side].item() {
                self.hold(&Frame { time, ..frame }, Some([Side::In, Side::Out][side]));
            }
            next[side] = self.next_time(&mut sides[side], side, shifts[side])?;
        }
        Ok(())
    }

    fn next_time<S: Source>(
        &mut self,
        source: &mut S,
        side: usize,
        shift: Nanos,
    ) -> Result<Option<Nanos>, S::Error> {
        while source.advance()? {
            match source.item() {
                Item::Frame(frame) => {
                    let time = frame.time.saturating_add(shift).clamp(0, Frame::LATEST);
                    self.stream.cover(side, time);
                    return Ok(Some(time));
                }
                Item::Drops { count, .. } => {
                    let drops = &mut self.stream.observed.drops[side];
                    *drops = drops.saturating_add(count);
                }
            }
        }
        self.stream.close(side);
        Ok(None)
    }
}

/// Whether the outputs are those of the device of a role's usual lab, by their MAC.
fn is_played<'f>(usual: &Topology, mut outputs: impl Iterator<Item = Frame<'f>>) -> bool {
    let mac = usual.device_index().map(|device| Graph::new(usual).mac(device));
    mac.is_some_and(|mac| outputs.any(|frame| frame.bytes.get(6..12) == Some(&mac.0)))
}

/// The shortest time from input to output. If it is negative or far too long, the clocks differ.
fn least_delay<'f>(
    inputs: impl Iterator<Item = Frame<'f>>,
    outputs: impl Iterator<Item = Frame<'f>>,
    profile: &Profile,
) -> Option<Nanos> {
    let once = |frames: &mut dyn Iterator<Item = Frame<'f>>| {
        let mut times: HashMap<u64, Option<Nanos>> = HashMap::default();
        for frame in frames {
            let crossing = Crossing::new(&frame, profile);
            if crossing.flow.is_some() {
                let time = times.entry(crossing.identity);
                time.and_modify(|time| *time = None).or_insert(Some(frame.time));
            }
        }
        times
    };
    let entered = once(&mut { inputs });
    let left = if entered.is_empty() { HashMap::default() } else { once(&mut { outputs }) };
    let delays = left.iter().filter_map(|(key, &left)| Some(left? - (*entered.get(key)?)?));
    delays.min()
}
