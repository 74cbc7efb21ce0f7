//! A story's input and good output as plain hex, in the format that `captures/README.md` gives.

use crate::making::for_each_frame;
use crate::manifest::{INPUT, Story};
use sinckit_wire::{Frame, Nanos, Packet, Profile};
use std::path::Path;

/// Each file, after its path from `captures/`.
pub fn of(story: &Story, folder: &Path) -> Vec<(String, Vec<u8>)> {
    let mut origin = None;
    let mut files = Vec::new();
    for (capture, side) in [(INPUT, "in"), ("good.pcapng", "out")] {
        // A SINC switch keeps its port 0 for the destination, so it counts its inputs from 1.
        let is_sinc_input = side == "in" && !story.role.as_deref().is_some_and(is_of_fabric);
        let (mut frames, mut messages) = (String::new(), String::new());
        for_each_frame(&folder.join(capture), |frame| {
            let time = frame.time - *origin.get_or_insert(frame.time);
            let port = frame.port + u32::from(is_sinc_input);
            frames += &record(port, time, frame.bytes);
            messages.extend(message(&frame).map(|bytes| record(port, time, bytes)));
        });
        let name = format!("vectors/{}", story.folder.replace('/', "-"));
        files.push((format!("{name}.{side}.hex"), file(story, "Ethernet frames", &frames)));
        if story.folder.starts_with("operations/") {
            files
                .push((format!("{name}.sinc.{side}.hex"), file(story, "SINC messages", &messages)));
        }
    }
    files
}

fn is_of_fabric(role: &str) -> bool {
    role.parse::<sinckit_wire::Role>().unwrap().is_of_fabric()
}

fn message<'a>(frame: &Frame<'a>) -> Option<&'a [u8]> {
    Packet::walk(frame, &Profile::default()).sinc().map(|layer| layer.bytes(frame.bytes))
}

fn file(story: &Story, content: &str, records: &str) -> Vec<u8> {
    let legend = "length (2 bytes), port (2), nanoseconds (4), the bytes";
    format!("// {content} of {}\n// {legend}\n{records}{}", story.folder, record(0, 0, &[])).into()
}

fn record(port: u32, time: Nanos, bytes: &[u8]) -> String {
    let (len, port) = (u16::try_from(bytes.len()).unwrap(), u16::try_from(port).unwrap());
    let time = u32::try_from(time).unwrap();
    let parts = [&len.to_be_bytes()[..], &port.to_be_bytes(), &time.to_be_bytes(), bytes];
    let spelt = |part: &[u8]| part.iter().map(|byte| format!("{byte:02x} ")).collect::<String>();
    format!("{}\n", parts.map(spelt).join(" ").trim_end())
}
