//! The event loop.
//!
//! What a node sends now reaches no other before the quickest hop has passed. So the node whose
//! turn it is goes on for that long, while its state is in the processor's cache.

use super::nodes::Machine;
use super::wires::{Arrivals, Ticket};
use super::{Call, Network};
use crate::Ending;
use crate::driver::Driver;
use sinckit_model::fabric::HostEvent;
use sinckit_wire::{Frame, Nanos};
use std::cmp::Reverse;
use std::hint::black_box;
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
            self.plan_call(time, Call::LinksChanged);
        }
        if drivers.iter().all(|driver| driver.is_local()) {
            self.wires.turn = self.lookahead;
        }
        self.call_each(drivers, |driver, network| driver.start(network));
        let (mut arrivals, mut last) = (Arrivals::default(), self.now);
        loop {
            self.settle(drivers);
            let (due, node) = self.wires.agenda.first();
            let call = self.calls.peek().map(|&Reverse((time, _, call))| (time, call));
            let called = call.map_or(Nanos::MAX, |(time, _)| time);
            let next = due.min(called);
            if self.wires.taps.release(next, snap, record).is_break() {
                return (Ending::Stopped, last);
            } else if next == Nanos::MAX {
                return (Ending::Drained, last);
            } else if next > limit {
                return (Ending::Limit, limit);
            } else if self.wires.bytes_held > MOST_BYTES_ON_LINKS {
                return (Ending::Memory, last);
            }
            self.now = next;
            match call.filter(|_| called <= due) {
                Some((_, call)) => self.make_call(call, drivers),
                None => {
                    let end = (due + self.wires.turn).min(called).min(limit + 1);
                    self.take_turn(node, end, &mut arrivals, drivers);
                }
            }
            last = last.max(self.now);
        }
    }

    fn make_call(&mut self, call: Call, drivers: &mut [Box<dyn Driver>]) {
        self.calls.pop();
        match call {
            Call::Wake { driver } => {
                self.driver = driver;
                drivers[usize::from(driver)].wake(self);
            }
            Call::LinksChanged => {
                self.call_each(drivers, |driver, network| driver.links_changed(network));
            }
        }
    }

    /// Lets a node do all that it has to before `end`. A deadline goes before a frame of its moment.
    #[inline]
    fn take_turn(
        &mut self,
        node: usize,
        end: Nanos,
        arrivals: &mut Arrivals,
        drivers: &mut [Box<dyn Driver>],
    ) {
        // The node's state is on its way from memory while its frames are gathered.
        black_box(self.stations[node].node().deadline());
        self.wires.gather(node, end, arrivals);
        if let Machine::Switch(switch) = &mut self.stations[node].machine {
            if arrivals.iter().len() >= switch.ports() / 4 {
                switch.prefetch();
                self.wires.prefetch(node, switch.ports());
            }
            // It has no news for drivers, and serves its own deadlines before each frame.
            for ticket @ Ticket { time, port, .. } in arrivals.iter() {
                self.now = time;
                let packed = self.wires.land(ticket);
                switch
                    .receive_packed(time, port, packed, &mut |frame| self.wires.carry(node, frame));
            }
            self.look_after(node, self.now);
        } else {
            for ticket @ Ticket { time, port, .. } in arrivals.iter() {
                self.serve_deadlines(node, time, drivers);
                self.now = time;
                self.wires.land(ticket).unpack(&mut self.landed);
                let frame = Frame { port, ..Frame::ethernet(time, &self.landed) };
                self.stations[node]
                    .node()
                    .receive(&frame, &mut |frame| self.wires.carry(node, frame));
                self.look_after(node, time);
                self.settle(drivers);
            }
        }
        self.serve_deadlines(node, end - 1, drivers);
        self.reschedule(node);
    }

    #[inline]
    fn serve_deadlines(&mut self, node: usize, until: Nanos, drivers: &mut [Box<dyn Driver>]) {
        while self.stations[node].due <= until {
            self.now = self.stations[node].due;
            self.serve_deadline(node);
            self.look_after(node, self.now + 1);
            self.settle(drivers);
        }
    }

    #[inline]
    pub(super) fn serve_deadline(&mut self, node: usize) {
        let station = &mut self.stations[node];
        if station.due <= self.now {
            station.due = Nanos::MAX;
            station.node().expire(self.now, &mut |frame| self.wires.carry(node, frame));
        }
    }

    /// Collects what a call has left in a node: a deadline, and news of flows.
    #[inline]
    fn look_after(&mut self, node: usize, earliest: Nanos) {
        let station = &mut self.stations[node];
        station.due = station.node().deadline().map_or(Nanos::MAX, |due| due.max(earliest));
        if let Machine::Host(host) = &mut station.machine {
            while let Some(event) = host.next_event() {
                self.host_events.push_back((node, event));
            }
        }
    }

    #[inline]
    fn reschedule(&mut self, node: usize) {
        let time = self.stations[node].due.min(self.wires.first_arrival(node));
        self.wires.agenda.set(node, time);
    }

    /// Tells drivers of their flows, and takes up what they and the nodes have asked for.
    #[inline]
    fn settle(&mut self, drivers: &mut [Box<dyn Driver>]) {
        loop {
            while let Some(node) = self.touched.pop() {
                self.look_after(node, self.now);
                self.reschedule(node);
            }
            let Some((host, event)) = self.host_events.pop_front() else { break };
            // A faulty switch may have spoilt the id that a receiver reports.
            if let Some(&owner) = flow_of(&event).and_then(|id| self.owners.get(id as usize)) {
                self.driver = owner;
                drivers[usize::from(owner)].host_event(self, host, &event);
            }
        }
        if !self.alarms.borrow().is_empty() {
            for (time, driver) in self.alarms.take() {
                self.plan_call(time, Call::Wake { driver });
            }
        }
    }

    fn plan_call(&mut self, time: Nanos, call: Call) {
        self.calls_planned += 1;
        self.calls.push(Reverse((time.max(self.now), self.calls_planned, call)));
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
