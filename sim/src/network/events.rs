//! The event loop.

use super::nodes::Machine;
use super::{Event, Network};
use crate::Ending;
use crate::driver::Driver;
use sinckit_model::fabric::HostEvent;
use sinckit_wire::{Frame, Nanos, Port};
use std::ops::ControlFlow;

/// Long, fast links could otherwise hold more frames than the machine has memory.
const MOST_BYTES_ON_LINKS: usize = 1 << 30;

impl Network {
    /// Runs until nothing is left to do, or `limit`. It gives the time of the last thing done.
    pub fn run(
        &mut self,
        drivers: &mut [Box<dyn Driver>],
        limit: Nanos,
        snap: usize,
        record: &mut dyn FnMut(&Frame<'_>) -> ControlFlow<()>,
    ) -> (Ending, Nanos) {
        for time in self.setup.topology.changes().into_iter().filter(|&time| time <= limit) {
            self.wires.calendar.push(time, Event::LinksChanged);
        }
        self.call_each(drivers, |driver, network| driver.start(network));
        let mut last = self.now();
        loop {
            self.settle(drivers);
            if self.wires.drain_taps(snap, record).is_break() {
                return (Ending::Stopped, last);
            }
            if self.wires.bytes_held > MOST_BYTES_ON_LINKS {
                return (Ending::Memory, last);
            }
            let Some(event) = self.wires.calendar.pop() else { return (Ending::Drained, last) };
            if let Event::Timer { node } = event {
                let station = &mut self.stations[node as usize];
                station.timer_rang();
                if station.due > self.wires.calendar.now() {
                    self.look_after(node as usize, self.now());
                    continue;
                }
            }
            if self.now() > limit {
                return (Ending::Limit, limit);
            }
            last = self.now();
            self.handle(event, drivers);
        }
    }

    #[inline]
    fn handle(&mut self, event: Event, drivers: &mut [Box<dyn Driver>]) {
        match event {
            Event::Arrival { node, port, buffer } => self.deliver(node as usize, port, buffer),
            Event::Loss { buffer } => {
                let bytes = self.wires.take(buffer);
                self.wires.free(buffer, bytes);
            }
            Event::Timer { node } => {
                self.serve_deadline(node as usize);
                self.look_after(node as usize, self.now() + 1);
            }
            Event::Wake { driver } => {
                self.driver = driver;
                drivers[usize::from(driver)].wake(self);
            }
            Event::LinksChanged => {
                self.call_each(drivers, |driver, network| driver.links_changed(network));
            }
        }
    }

    #[inline]
    fn deliver(&mut self, node: usize, port: Port, buffer: u32) {
        self.serve_deadline(node);
        let bytes = self.wires.take(buffer);
        let frame = Frame { port, ..Frame::ethernet(self.now(), &bytes) };
        self.stations[node].node().receive(&frame, &mut |frame| self.wires.carry(node, frame));
        self.wires.free(buffer, bytes);
        self.look_after(node, self.now());
    }

    /// A node's deadline goes before a frame of the same moment.
    #[inline]
    pub(super) fn serve_deadline(&mut self, node: usize) {
        let (now, station) = (self.now(), &mut self.stations[node]);
        if station.due <= now {
            station.due = Nanos::MAX;
            station.node().expire(now, &mut |frame| self.wires.carry(node, frame));
        }
    }

    /// Collects what a call has left in a node: a deadline, and news of flows.
    #[inline]
    fn look_after(&mut self, node: usize, earliest: Nanos) {
        let station = &mut self.stations[node];
        if let Some(time) = station.new_timer(earliest) {
            self.wires.calendar.push(time, Event::Timer { node: node as u32 });
        }
        if let Machine::Host(host) = &mut station.machine {
            while let Some(event) = host.next_event() {
                self.host_events.push_back((node, event));
            }
        }
    }

    /// Tells drivers of their flows, and takes up what they and the nodes have asked for.
    #[inline]
    fn settle(&mut self, drivers: &mut [Box<dyn Driver>]) {
        loop {
            while let Some(node) = self.touched.pop() {
                self.look_after(node, self.now());
            }
            let Some((host, event)) = self.host_events.pop_front() else { break };
            // A faulty switch may have spoilt the id that a receiver reports.
            if let Some(&owner) = flow_of(&event).and_then(|id| self.owners.get(id as usize)) {
                self.driver = owner;
                drivers[usize::from(owner)].host_event(self, host, &event);
            }
        }
        if !self.alarms.borrow().is_empty() {
            for (time, driver) in self.alarms.borrow_mut().drain(..) {
                self.wires.calendar.push(time, Event::Wake { driver });
            }
        }
    }

    fn call_each(&mut self, drivers: &mut [Box<dyn Driver>], call: fn(&mut dyn Driver, &mut Self)) {
        for (index, driver) in (0..).zip(drivers) {
            self.driver = index;
            call(&mut **driver, self);
        }
    }
}

fn flow_of(event: &HostEvent) -> Option<u32> {
    match *event {
        HostEvent::Delivered { id, .. }
        | HostEvent::Acknowledged { id, .. }
        | HostEvent::GaveUp { id, .. } => Some(id),
        _ => None,
    }
}
