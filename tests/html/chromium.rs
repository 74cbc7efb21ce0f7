//! Opens pages in headless Chromium, from a server of its own on the loopback address.

use serde_json::Value;
use std::collections::HashMap;
use std::io::{BufRead, BufReader, Write};
use std::net::{TcpListener, TcpStream};
use std::path::PathBuf;
use std::sync::{Arc, Mutex};
use std::time::Duration;
use std::{env, thread};

const FLAGS: &str = "--headless --disable-gpu --disable-quic --no-first-run --no-proxy-server \
    --disable-background-networking --disable-component-update --disable-sync --dump-dom";
const NO_OTHER_HOST: &str = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1";

/// Runs in a page of ours that has each page under test in a frame.
const INSPECTOR: &str = include_str!("inspector.js");

pub struct Visit {
    /// What the inspector says of each page.
    pub pages: Vec<Value>,
    /// The paths that were asked for besides the pages.
    pub fetched: Vec<String>,
}

pub fn open(pages: &[String]) -> Visit {
    let frames: String =
        (0..pages.len()).map(|nth| format!("<iframe src=/{nth}></iframe>")).collect();
    let index =
        format!("<!DOCTYPE html><link rel=icon href=data:,>{frames}<script>{INSPECTOR}</script>");
    let numbered = pages.iter().enumerate().map(|(nth, page)| (format!("/{nth}"), page.clone()));
    let site: Arc<HashMap<String, String>> =
        Arc::new(numbered.chain([("/".into(), index)]).collect());
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let (address, fetched) = (listener.local_addr().unwrap(), Arc::new(Mutex::new(Vec::new())));
    let log = fetched.clone();
    thread::spawn(move || {
        for stream in listener.incoming().flatten() {
            let (site, log) = (site.clone(), log.clone());
            thread::spawn(move || answer(&stream, &site, &log));
        }
    });

    let home = tempfile::tempdir().unwrap();
    let mut chromium = assert_cmd::Command::new(find());
    chromium.args(FLAGS.split_whitespace()).arg(NO_OTHER_HOST).timeout(Duration::from_secs(300));
    chromium.arg(format!("--user-data-dir={}", home.path().display()));
    #[cfg(unix)]
    if std::os::unix::fs::MetadataExt::uid(&home.path().metadata().unwrap()) == 0 {
        // It does not start as root otherwise.
        chromium.arg("--no-sandbox");
    }
    let done = chromium.arg(format!("http://{address}/")).assert().success();
    let dom = String::from_utf8_lossy(&done.get_output().stdout);
    let hex = crate::support::between(&dom, "<output>", "</output>");
    let pages = serde_json::from_slice(&sinckit_wire::text::parse_hex(hex).unwrap()).unwrap();
    Visit { pages, fetched: fetched.lock().unwrap().clone() }
}

fn answer(mut stream: &TcpStream, site: &HashMap<String, String>, log: &Mutex<Vec<String>>) {
    let lines = BufReader::new(stream).lines().map_while(Result::ok);
    let request: Vec<String> = lines.take_while(|line| !line.is_empty()).collect();
    let Some(path) = request.first().and_then(|line| line.split(' ').nth(1)) else { return };
    if !site.contains_key(path) {
        log.lock().unwrap().push(path.into());
    }
    let body = site.get(path).map_or("", String::as_str);
    let head = "HTTP/1.1 200 OK\r\nContent-Type: text/html\r\nConnection: close";
    let _ = write!(stream, "{head}\r\nContent-Length: {}\r\n\r\n{body}", body.len());
}

fn find() -> PathBuf {
    let path = env::var_os("PATH").unwrap_or_default();
    let names = ["chromium", "chromium-browser", "google-chrome"];
    let mut all =
        names.iter().flat_map(|name| env::split_paths(&path).map(move |at| at.join(name)));
    all.find(|program| program.is_file()).expect("Chromium is on the PATH; `make test` installs it")
}
