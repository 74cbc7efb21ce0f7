//! The pages in a real browser, with markup wherever a user or a capture supplies text.

use crate::chromium;
use crate::support::{Folder, PROGRAM, SCENARIO, between};
use serde_json::{Value, json};

/// It would break out of a title, a style sheet, a plot and an attribute, fetch, and run.
fn markup(place: &str) -> String {
    format!("{place}</title></style></svg>\"'><img src=/{place}><script>ran=1</script>&amp;")
}

const FILE: &str = "<img src=file onerror=ran=1>.pcapng";
const OPERATION: &str = "</text></svg><img src=/operation>";

/// Those of verify, test, bench and the matrix of them.
fn pages() -> Vec<String> {
    let folder = Folder::with_run(SCENARIO, "--fault stale-slot");
    folder.rewrite("out.pcapng", FILE, 0, &markup("comment"));
    folder.write("p.yaml", json!({"name": markup("profile")}));
    let device = ["--device", &markup("device"), "--profile", "p.yaml"];
    let verify = [&device[..], &["--out", FILE]].concat();
    folder.run_with("verify --in in.pcapng --json v.json --html v.html", &verify, b"", 1);
    let test = "test --case batch-long-run --json t.json --html t.html";
    let faulty = format!("{PROGRAM} --fault stale-slot");
    folder.run_with(test, &[&device[..], &["--exec", &faulty]].concat(), b"", 1);
    let mut bench = folder.json("old-bench.json");
    bench["operations"][0]["operation"] = json!(OPERATION);
    bench["operations"][0]["reason"] = json!(markup("reason"));
    folder.write("b.json", bench);
    folder.run("report b.json --html b.html", 0);
    folder.run("report v.json t.json b.json old-test.json --html all.html", 1);
    ["v.html", "t.html", "b.html", "all.html"].map(|name| folder.read(name)).into()
}

fn without_policy(page: &str) -> String {
    page.replace(between(page, "http-equiv=\"Content-Security-Policy\"", ">"), "")
}

#[track_caller]
fn assert_shown(page: &Value, key: &str, text: &str) {
    let mut all = page[key].as_array().unwrap().iter().filter_map(Value::as_str);
    assert!(all.any(|shown| shown.contains(text)), "no `{text}` among the {key}: {page}");
}

/// One start of the browser serves all. Each page is also opened without its policy, so that the
/// escaping stands alone, and one has markup planted in it, so that the policy does.
#[test]
fn markup_stays_text_and_nothing_is_fetched() {
    let pages = pages();
    let plant = |page: &str, name| page.replace("<main>", &format!("<main>{}", markup(name)));
    let planted = [plant(&pages[0], "blocked"), plant(&without_policy(&pages[0]), "control")];
    let bare = pages.iter().map(|page| without_policy(page));
    let visit =
        chromium::open(&pages.iter().cloned().chain(bare).chain(planted).collect::<Vec<_>>());

    let [ours @ .., blocked, control] = &visit.pages[..] else { panic!("too few pages") };
    assert_eq!(visit.fetched, ["/control"]);
    assert_eq!([&blocked["ran"], &control["ran"]], [false, true]);
    assert_eq!(control["foreign"], 2);
    assert_eq!(ours.len(), 2 * pages.len());
    for page in ours {
        assert_eq!([&page["foreign"], &page["resources"]], [0, 0], "{page}");
        assert_eq!([&page["dead_links"], &page["overflows"]], [&json!([]); 2], "{page}");
        assert!(page["ran"] == false && page["plots"] != 0 && page["links"] != 0, "{page}");
        assert_ne!(page["backgrounds"][0], page["backgrounds"][1]);
    }
    for four in ours.chunks(pages.len()) {
        let [verify, test, bench, all] = four else { panic!("too few pages") };
        assert!(verify["title"].as_str().unwrap().starts_with(&markup("device")));
        for page in [verify, test, all] {
            assert_shown(page, "devices", &markup("device"));
            assert_shown(page, "facts", &markup("profile"));
        }
        for page in [verify, all] {
            assert_shown(page, "files", FILE);
            assert_shown(page, "comments", &markup("comment"));
        }
        assert_shown(bench, "labels", OPERATION);
        assert_shown(all, "hints", &markup("reason"));
    }
}
