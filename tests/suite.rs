//! `sinckit test`, as a user runs it.

use assert_cmd::cargo_bin_cmd;
use serde_json::Value;
use std::fs;
use tempfile::TempDir;

/// A folder to work in, whose name would trip careless quoting.
struct Desk(TempDir);

struct Outcome {
    json: Value,
    text: String,
}

impl Desk {
    fn new() -> Self {
        let name = if cfg!(unix) { "it's a \"$desk\" " } else { "a desk " };
        Self(tempfile::Builder::new().prefix(name).tempdir().unwrap())
    }

    fn write(&self, name: &str, text: &str) {
        let path = self.0.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }

    fn read(&self, name: &str) -> String {
        fs::read_to_string(self.0.path().join(name)).unwrap()
    }

    fn sinckit(&self, args: &[&str], code: i32) -> Outcome {
        let mut command = cargo_bin_cmd!("sinckit");
        command.current_dir(self.0.path()).env("TMPDIR", self.0.path());
        let assert =
            command.env("SINCKIT", env!("CARGO_BIN_EXE_sinckit")).args(args).assert().code(code);
        let std::process::Output { stdout, stderr, .. } = assert.get_output();
        let text = String::from_utf8_lossy(&[&stdout[..], stderr].concat()).into();
        Outcome { json: serde_json::from_slice(stdout).unwrap_or_default(), text }
    }

    /// `flags` are split at spaces.
    fn test(&self, flags: &str, code: i32) -> Outcome {
        self.sinckit(
            &["test"].into_iter().chain(flags.split_whitespace()).collect::<Vec<_>>(),
            code,
        )
    }
}

#[test]
fn the_reference_passes_in_every_format() {
    let desk = Desk::new();
    let Outcome { json, text } = desk.test("--json - --junit j.xml", 0);
    let cases = json["cases"].as_array().unwrap();
    assert!(json["schema"] == 1 && json["verdict"] == "pass" && cases.len() >= 70);
    assert!(text.contains("PASS: "));
    let junit = desk.read("j.xml");
    let unsupported = cases.iter().filter(|case| case["verdict"] == "unsupported").count();
    assert_eq!(junit.matches("<testcase ").count(), cases.len());
    assert_eq!(junit.matches("<skipped").count(), unsupported);
    assert_eq!(desk.test("--list", 0).text.lines().count(), cases.len());
}

#[test]
fn globs_select_and_a_miss_names_the_nearest() {
    let desk = Desk::new();
    assert_eq!(desk.test("--list --case sum-?32 --case lock-*", 0).text.lines().count(), 6);
    assert!(desk.test("--case sum-i32 --case lock-mixd", 2).text.contains("`lock-mixed`"));
    assert_eq!(desk.test("--case limit-* --json -", 3).json["verdict"], "inconclusive");
}

#[test]
fn artifacts_show_the_failure_again() {
    let desk = Desk::new();
    let json = desk
        .test("--fault last-element --case sum-i32 --case lock-mixed --artifacts a --json -", 1)
        .json;
    let failed = &json["cases"][1];
    assert_eq!(failed["findings"][0]["rule"], "batch.value");
    assert!(
        desk.0.path().join(failed["findings"][0]["frames"][0]["file"].as_str().unwrap()).is_file()
    );
    assert!(!desk.0.path().join("a/lock-mixed").exists());
    desk.sinckit(
        &["verify", "--complete", "--in", "a/sum-i32/in.pcap", "--out", "a/sum-i32/out.pcapng"],
        1,
    );
    assert_eq!(
        desk.read("a/sum-i32/repeat.sh"),
        "sinckit test --fault last-element --case sum-i32\n"
    );
    desk.test("--case sum-i32 --artifacts a --profile a/sum-i32/profile.yaml", 2);
    desk.test("--case sum-i32 --artifacts a", 0);
    assert!(!desk.0.path().join("a/sum-i32").exists());
}

#[test]
fn a_waiver_is_stale_only_if_no_case_used_it() {
    let desk = Desk::new();
    desk.write(
        "w.yaml",
        "waivers: [{rule: batch.value, reason: known}, {rule: sinc.lost, reason: old}]",
    );
    let json = desk
        .test("--fault last-element --case sum-i32 --case lock-mixed --waivers w.yaml --json -", 0)
        .json;
    let warnings = json["warnings"].as_array().unwrap();
    assert!(warnings.len() == 1 && warnings[0].as_str().unwrap().contains("sinc.lost"));
}

#[test]
fn a_case_of_the_user_s_passes_only_if_it_checks_its_rules() {
    let desk = Desk::new();
    let case = |rule: &str, entry: &str| {
        desk.write(
            "mine/a.yaml",
            &format!("id: a\ntitle: Mine\nrules: [{rule}]\nscenario:\n  traffic:\n  - {entry}"),
        );
    };
    case("batch.value", "reduce: {rounds: 9}");
    desk.test("--cases mine", 0);
    case("atomic.order", "reduce: {rounds: 9}");
    assert!(desk.test("--cases mine", 3).text.contains("nothing put atomic.order to the test"));
    case("batch.value", "reduce: {rounds: 1e8}");
    assert!(desk.test("--cases mine", 2).text.contains("at most a million frames"));
    case("batch.value", "reduce: {group: 0x1000000}");
    assert!(desk.test("--cases mine", 2).text.contains("a.yaml:6: "));
    case("batch.valeu", "reduce: {}");
    assert!(desk.test("--cases mine", 2).text.contains("a.yaml:3: "));
    desk.write("mine/a.yaml", "{id: ../a, title: t, rules: [sinc.lost], scenario: {traffic: []}}");
    assert!(desk.test("--cases mine", 2).text.contains("an id is"));
}

#[test]
fn a_role_has_its_own_cases_whose_artifacts_keep_the_ports() {
    let desk = Desk::new();
    let listed = desk.test("--list", 0).text;
    assert!(!listed.lines().any(|line| line.starts_with("ccm-") || line.starts_with("int-")));
    assert!(desk.test("--case ccm-host-*", 2).text.contains("try --role ccm-host"));
    assert!(desk.test("--role int-sink --tunnel nsh", 2).text.contains("are for SINC"));
    for (role, fault, id, rule) in [
        ("ccm-switch", "upstream-ignored", "ccm-switch-reroutes", "ccm.reroutes"),
        ("int-transit", "m-not-set", "int-transit-mtu", "int.mtu"),
    ] {
        desk.test(&format!("--role {role} --fault {fault} --case {id} --artifacts a"), 1);
        let again = format!(
            "verify --role {role} --in a/{id}/in.pcapng --out a/{id}/out.pcapng --setup a/{id}/setup.yaml"
        );
        assert!(desk.sinckit(&again.split(' ').collect::<Vec<_>>(), 1).text.contains(rule));
    }
}

#[test]
fn the_plan_has_the_topology_or_the_int_of_a_case() {
    let desk = Desk::new();
    let plan = desk.test("--role ccm-host --port a --plan", 0).json;
    assert_eq!(plan["cases"][0]["topology"]["device"], "near");
    assert!(desk.test("--role ccm-switch --port a --plan", 2).text.contains("has 4 links"));
    desk.write("lab.yaml", "int: {node_id: 7}");
    let flags = "--role int-source --port a --port b --setup lab.yaml --case *-udp --plan";
    let plan = desk.test(flags, 0).json;
    assert_eq!(plan["cases"][0]["case"], "int-source-udp");
    assert!(plan["skipped"]["int-source-added-udp"].as_str().unwrap().contains("no --before hook"));
    let int = &desk.test(&format!("{flags} --before true"), 0).json["cases"][0]["int"];
    assert!(int["signal"] == "udp" && int["node_id"] == 7, "{int}");
}

#[cfg(unix)]
mod exec {
    use super::*;

    const SWITCH: &str = "\"$SINCKIT\" switch --in {in} -o {out}";

    fn one_case(desk: &Desk, command: &str, limit: &str, code: i32) -> Value {
        let args =
            ["test", "--case", "sum-i32", "--json", "-", "--time-limit", limit, "--exec", command];
        desk.sinckit(&args, code).json["cases"][0].take()
    }

    #[test]
    fn our_own_switch_passes() {
        let desk = Desk::new();
        desk.write("p.yaml", include_str!("../examples/lab/profile.yaml"));
        let command = format!("{SWITCH} --profile '{{profile}}' --setup \"{{setup}}\"");
        let text = desk.sinckit(&["test", "--profile", "p.yaml", "--exec", &command], 0).text;
        assert!(text.contains("pass         setup-registers"), "{text}");
        let text = desk.sinckit(&["test", "--case", "setup-*", "--exec", SWITCH], 3).text;
        assert!(text.contains("the command has no {setup}"), "{text}");
    }

    #[test]
    fn our_own_ccm_and_int_nodes_pass_and_a_plain_copy_does_not() {
        let desk = Desk::new();
        for role in ["ccm-switch", "ccm-host", "int-source", "int-transit", "int-sink"] {
            let command = format!("{SWITCH} --role {role} --setup {{setup}}");
            desk.sinckit(&["test", "--role", role, "--exec", &command], 0);
            let code = if role == "ccm-host" { 3 } else { 1 };
            desk.sinckit(&["test", "--role", role, "--exec", "cp {in} {out}"], code);
        }
    }

    #[test]
    fn a_plain_copy_fails() {
        let case = one_case(&Desk::new(), "cp {in} {out}", "1min", 1);
        assert_eq!(case["findings"][0]["rule"], "sinc.executes");
    }

    #[test]
    fn a_program_that_goes_wrong_is_an_error() {
        for (command, cause) in [
            (format!("{SWITCH}; exit 7"), "exit status: 7"),
            (format!("{SWITCH}; kill -KILL $$"), "signal: 9"),
            (r"printf 'a\033[2Jb' >&2; false {in} {out}".into(), r"a\u{1b}[2Jb"),
            ("yes | head -n 500000 >&2; echo last >&2; false {in} {out}".into(), "y\nlast"),
            ("true {in} {out}".into(), "wrote no file"),
            ("mkfifo {out} # {in}".into(), "wrote no file"),
            ("echo text > {out} # {in}".into(), "unreadable"),
            ("head -c 200 {in} > {out}".into(), "cut short"),
            ("head -c 20000000 /dev/zero > {out} # {in}".into(), "wrote over 16 MiB"),
        ] {
            let case = one_case(&Desk::new(), &command, "1min", 2);
            let reason = case["reason"].as_str().unwrap();
            assert!(
                case["verdict"] == "error" && reason.contains(cause) && reason.len() < 999,
                "{reason}"
            );
        }
    }

    #[test]
    fn the_time_limit_ends_the_program_s_children_too() {
        let desk = Desk::new();
        let command = "(trap '' TERM; for i in $(seq 600); do echo >> beats; sleep 0.05; done) & wait # {in} {out}";
        desk.write("beats", "");
        assert!(
            one_case(&desk, command, "500ms", 2)["reason"]
                .as_str()
                .unwrap()
                .contains("time limit of 500ms")
        );
        let beats = desk.read("beats");
        std::thread::sleep(std::time::Duration::from_millis(300));
        assert_eq!(desk.read("beats"), beats);
    }

    #[test]
    fn a_failure_outweighs_an_error() {
        let command = "test ! -e ran && touch ran && cp {in} {out}";
        let json = Desk::new()
            .sinckit(&["test", "--case", "lock-*", "--json", "-", "--exec", command], 1)
            .json;
        assert!(json["verdict"] == "fail" && json["cases"][1]["verdict"] == "error");
    }
}
