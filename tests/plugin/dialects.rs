//! One plugin for several profiles.

use crate::support::{Capture, assert_has, frames, run};
use crate::tshark::{DEFAULT, Tshark};
use assert_cmd::cargo_bin_cmd;
use sinckit_replay::{Marks, Writer};
use sinckit_wire::FrameBuf;
use std::fs;

pub const MOVED: &str = include_str!("../../examples/profiles/moved.yaml");

const SAMPLE: &str = "
traffic:
  - packet: {op: fetch-add, key: 5, addend: 300}
  - packet: {op: cas, key: 6, expected: 1, new: 2, headers: [tag, ip, udp], fields: {ccm.tag.ar_id: 70000}}
  - packet: {headers: [ipv4, tag, udp], fields: {ccm.tag.cc: 1, ccm.tag.ar_id: 11}}
  - packet: {headers: [ipv6, tag, udp], fields: {ccm.tag.ar_id: 12}}
  - packet: {headers: [ip, udp, notification], fields: {ccm.notify.type: 3}}
  - packet: {op: fetch-add, key: 7, tunnel: mpls}";

fn crafted(profile: &str, scenario: &str) -> Vec<FrameBuf> {
    let (capture, mut craft) = (Capture::named("a.pcapng"), cargo_bin_cmd!("sinckit"));
    let path = capture.with_extension("yaml");
    fs::write(&path, scenario).unwrap();
    craft.arg("gen").arg(path).args(["--profile", "-", "-o"]).arg(&capture.path);
    run(craft.write_stdin(profile), 0);
    frames(&capture)
}

/// A frame for each layout that a profile can move, in each of its carriers.
pub fn sample(profile: &str) -> Vec<FrameBuf> {
    crafted(profile, SAMPLE)
}

#[test]
fn each_frame_is_read_by_the_profile_that_suits_it() {
    let flags = ["--also", "examples/profiles/moved.yaml"];
    let Some(tshark) = Tshark::with_plugin_and(DEFAULT, &flags) else { return };
    let capture = Capture::of_frames(&[sample(DEFAULT), sample(MOVED)].concat());
    let fields = "sinc.operation,sinc.key,sinc.addend,ccm.tag.cc,ccm.tag.ar_id,ccm.notify.type";
    let rows = tshark.rows(&capture, &[], fields);
    let (usual, moved) = rows.split_at(rows.len() / 2);
    assert_eq!(usual, moved);
    assert!(moved.contains(&"fetch-add u32 5 300   ".into()), "{moved:?}");
    let names = tshark.rows(&capture, &[], "sinc.profile,ccm.profile");
    let is_of = |name: &str, rows: &[String]| {
        rows.iter().all(|row| row.trim().split([' ', ',']).all(|one| one == name))
    };
    assert!(is_of("default", &names[..6]) && is_of("moved", &names[6..]), "{names:?}");
    let tree = tshark.run(&capture, &["-V", "-o", "sinc.print_groups:TRUE"]).out;
    assert_has(&tree, &["[Profile: moved]", "(default)", "(moved)"]);
    assert_eq!(tshark.rows(&capture, &["-Y", "sinc.key == 5"], "frame.number").len(), 2);
}

#[test]
fn on_one_port_the_codes_decide_and_then_the_interface_or_the_user() {
    let other = "{name: other, sinc: {byte_order: little, operations: {9: {op: sum, type: i32}, 0x0101: {op: max, type: i32}}}}";
    let request = |op| format!("traffic: [packet: {{op: {op}, type: i32, values: [1]}}]");
    let mut both = [crafted(other, &request("sum")), crafted(other, &request("max"))].concat();
    both.iter_mut().for_each(|frame| frame.port = 1);
    let capture = Capture::named("both.pcapng");
    let mut writer = Writer::create(&capture.path).unwrap();
    writer.name_ports(&["near", "far"]);
    both.iter().for_each(|frame| writer.write(&frame.frame()).unwrap());
    writer.finish(Marks::default()).unwrap();
    let [profile, setup] = ["other.yaml", "setup.yaml"].map(|name| capture.with_file_name(name));
    fs::write(&profile, other).unwrap();
    fs::write(&setup, "ports: [{interface: near}, {interface: far, profile: other.yaml}]").unwrap();

    let fields = "sinc.profile,sinc.operation,sinc.value";
    let right = ["other sum i32 1", "other max i32 1"];
    let Some(tshark) = Tshark::with_plugin_and(DEFAULT, &["--also", profile.to_str().unwrap()])
    else {
        return;
    };
    assert_eq!(tshark.rows(&capture, &[], fields), [right[0], "default sum i32 16777216"]);
    assert_eq!(tshark.rows(&capture, &["-o", "sinc.profile:other"], fields), right);
    let tshark = Tshark::with_plugin_and(DEFAULT, &["--setup", setup.to_str().unwrap()]).unwrap();
    assert_eq!(tshark.rows(&capture, &[], fields), right);
}

#[test]
fn two_profiles_need_two_names() {
    let mut write = cargo_bin_cmd!("sinckit");
    write.args(["dissector", "--also", "-"]).write_stdin("sinc: {udp_port: 5}");
    assert_has(&run(&mut write, 2).err, &["two different profiles are called `default`"]);
}
