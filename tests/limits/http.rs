//! The server of `monitor --listen`, on 127.0.0.1.

use crate::capped::Capped;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::{SocketAddr, TcpStream};
use std::process::{Child, Stdio};
use std::thread;
use std::time::Duration;

/// Only a test that fails waits so long.
const PATIENCE: Duration = Duration::from_secs(120);
/// Whatever the state, this gets 405 once it has been read.
const FIRST_LINE: &str = "PUT / HTTP/1.1\r\n";

struct Server {
    child: Child,
    address: SocketAddr,
    _folder: Capped,
}

impl Server {
    fn start() -> Self {
        let folder = Capped::new();
        let mut command =
            folder.command("monitor --collect 127.0.0.1:0 --listen 127.0.0.1:0 --duration 5min");
        let mut child = command.stdout(Stdio::null()).stderr(Stdio::piped()).spawn().unwrap();
        let mut lines = BufReader::new(child.stderr.as_mut().unwrap()).lines().map(Result::unwrap);
        let address = lines.find_map(|line| {
            line.split_once("serving on http://")?.1.trim_end_matches('/').parse().ok()
        });
        Self { address: address.unwrap(), child, _folder: folder }
    }

    fn connect(&self) -> TcpStream {
        let stream = TcpStream::connect(self.address).unwrap();
        stream.set_read_timeout(Some(PATIENCE)).unwrap();
        stream
    }

    /// `None` if the connection is closed with no answer.
    fn status(&self, headers: &str) -> Option<u16> {
        let (mut stream, mut start) = (self.connect(), [0; 12]);
        stream.write_all(format!("{FIRST_LINE}{headers}\r\n").as_bytes()).ok()?;
        stream.read_exact(&mut start).ok()?;
        Some(str::from_utf8(&start[9..]).unwrap().parse().unwrap())
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        let _ = (self.child.kill(), self.child.wait());
    }
}

#[test]
fn the_size_of_a_request() {
    let server = Server::start();
    let of = |len: usize| format!("A: {}\r\n", "x".repeat(len - FIRST_LINE.len() - 7));
    assert_eq!(server.status(&of(16 << 10)), Some(405));
    assert_eq!(server.status(&of((16 << 10) + 1)), Some(431));
    assert_eq!(server.status(&"A: x\r\n".repeat(100)), Some(405));
    assert_eq!(server.status(&"A: x\r\n".repeat(101)), Some(431));
}

#[test]
fn the_clients_at_once() {
    for (others, status) in [(31, Some(405)), (32, None)] {
        let server = Server::start();
        let _idle = Vec::from_iter((0..others).map(|_| server.connect()));
        assert_eq!(server.status(""), status, "beside {others}");
    }
}

#[test]
fn idle_and_trickling_clients_lose_their_places() {
    let server = Server::start();
    let idle = Vec::from_iter((0..31).map(|_| server.connect()));
    let (mut trickling, pause) = (server.connect(), Duration::from_millis(100));
    let mut pauses = 0..PATIENCE.as_millis() / pause.as_millis();
    trickling.write_all(format!("{FIRST_LINE}A: ").as_bytes()).unwrap();
    while trickling.write_all(b"x").is_ok() {
        pauses.next().expect("a byte now and then keeps its place");
        thread::sleep(pause);
    }
    for mut stream in &idle {
        assert_eq!(stream.read(&mut [0]).unwrap(), 0);
    }
    assert_eq!(server.status(""), Some(405));
}
