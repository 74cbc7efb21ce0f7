//! `sinckit dissector`, as a user runs it.

use crate::support::{Capture, Printed, assert_has, run};
use crate::tshark::{DEFAULT, Tshark};
use assert_cmd::cargo_bin_cmd;
use std::fs;
use std::path::Path;

fn dissector(home: &Path, args: &[&str], status: i32) -> Printed {
    let mut command = cargo_bin_cmd!("sinckit");
    run(command.current_dir(home).env("HOME", home).arg("dissector").args(args), status)
}

#[test]
fn the_committed_plugin_is_current() {
    let folder = tempfile::tempdir().unwrap();
    dissector(folder.path(), &["-o", "new.lua"], 0);
    let new = fs::read_to_string(folder.path().join("new.lua")).unwrap();
    let committed = fs::read_to_string("dissector/sinckit.lua").unwrap().replace("\r\n", "\n");
    assert!(new == committed, "it is stale; run `cargo run -- dissector -o dissector/sinckit.lua`");
}

#[test]
fn install_replaces_only_its_own_file() {
    let home = tempfile::tempdir().unwrap();
    let (home, install) = (home.path(), ["install", "--dir", "a/b"]);
    let path = home.join("a/b/sinckit.lua");
    assert_has(&dissector(home, &install, 0).err, &["installed a/b", "profile default"]);
    assert_has(&dissector(home, &install, 0).err, &["already up to date"]);

    fs::write(home.join("acme.yaml"), "{name: acme, sinc: {udp_port: 5000}}").unwrap();
    let told = dissector(home, &[&install[..], &["--profile", "acme.yaml"]].concat(), 0).err;
    assert_has(&told, &["replaced a/b", "profile acme"]);
    assert_has(&fs::read_to_string(&path).unwrap(), &["udp_port = 5000"]);

    fs::write(&path, "-- my own\n").unwrap();
    assert_has(&dissector(home, &install, 2).err, &["not a plugin that sinckit wrote"]);
    assert_eq!(fs::read_to_string(&path).unwrap(), "-- my own\n");
    dissector(home, &["-o", "acme.yaml", "--profile", "acme.yaml"], 2);
}

#[cfg(unix)]
#[test]
fn tshark_finds_what_install_wrote() {
    let Some(tshark) = Tshark::plain() else { return };
    let told = dissector(tshark.home(), &["install"], 0).err;
    if std::env::var_os("SINCKIT_TSHARK").is_some() && told.contains("run by root") {
        return eprintln!("skipped: run by root, newer versions load no personal plugin");
    }
    assert_eq!(tshark.rows(&Capture::of_packets(&["group: 7"]), &[], "sinc.group"), ["7"]);
}

#[test]
fn the_coloring_rules_load_and_tell_packets_apart() {
    let Some(tshark) = Tshark::with_plugin(DEFAULT) else { return };
    let rules = dissector(tshark.home(), &["colors"], 0).out;
    fs::write(tshark.home().join("colorfilters"), rules).unwrap();
    let capture = Capture::of_packets(&[
        "op: sum",
        "fields: {sinc.done: 1}",
        "fields: {sinc.offset: 999}",
        "headers: [ip, udp, notification]",
        "headers: [ip, udp, int], payload: 8",
        "headers: [ip, udp, report], payload: 8",
    ]);
    let names = "SINC request,SINC result,malformed or incomplete,congestion,INT,telemetry report";
    let expected: Vec<_> = names.split(',').map(|name| format!("sinckit: {name}")).collect();
    assert_eq!(tshark.rows(&capture, &["--color"], "frame.coloring_rule.name"), expected);
}

#[test]
fn the_profile_may_come_before_install_but_an_output_may_not() {
    let home = tempfile::tempdir().unwrap();
    fs::write(home.path().join("acme.yaml"), "name: acme").unwrap();
    let told = dissector(home.path(), &["--profile", "acme.yaml", "install", "--dir", "a"], 0).err;
    assert_has(&told, &["profile acme"]);
    assert_has(&dissector(home.path(), &["-o", "b.lua", "install"], 2).err, &["--dir"]);
}
