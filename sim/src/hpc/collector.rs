//! The program on the collector. The controller knows nothing but the frames that reach it.

use crate::network::Alarm;
use sinckit_latency::{Cluster, Controller, Model, Notification, TrailReader};
use sinckit_model::{Node, Sink};
use sinckit_wire::{FieldTable, Frame, Nanos, Packet, Profile};
use std::cell::RefCell;
use std::rc::Rc;

pub(super) struct Desk {
    pub controller: Controller,
    /// For the master.
    pub notifications: Vec<Notification>,
    pub reports: u64,
}

impl Desk {
    pub fn new(cluster: &Cluster) -> Self {
        let controller = Controller::new(cluster, Model::default());
        Self { controller, notifications: Vec::new(), reports: 0 }
    }

    pub fn advance(&mut self, now: Nanos) {
        self.controller.advance(now);
        self.notifications.extend(std::iter::from_fn(|| self.controller.next_notification()));
    }
}

pub(super) struct Collector {
    desk: Rc<RefCell<Desk>>,
    profile: Profile,
    reader: TrailReader,
    master: Alarm,
}

impl Collector {
    pub fn new(desk: Rc<RefCell<Desk>>, profile: &Profile, master: Alarm) -> Self {
        let reader = TrailReader::new(&FieldTable::compile(profile));
        Self { desk, profile: profile.clone(), reader, master }
    }
}

impl Node for Collector {
    fn receive(&mut self, frame: &Frame<'_>, _sink: &mut Sink<'_>) {
        let desk = &mut *self.desk.borrow_mut();
        desk.advance(frame.time);
        if !desk.notifications.is_empty() {
            self.master.ring_at(frame.time);
        }
        self.reader.read(&Packet::walk(frame, &self.profile), frame.bytes, |trail| {
            if trail.is_report {
                desk.reports += 1;
                desk.controller.observe(frame.time, trail);
            }
        });
    }

    fn deadline(&self) -> Option<Nanos> {
        None
    }

    fn expire(&mut self, _now: Nanos, _sink: &mut Sink<'_>) {}
}
