//! A read-only HTTP server. Clients are bounded in number, time and size, and are answered from
//! the last overview, so none can hold up the capture or the end.

use super::overview::Overview;
use super::pages::{self, Page};
use anyhow::Context;
use serde::Serialize;
use sinckit_monitor::words::count;
use std::fmt;
use std::io::{self, ErrorKind, Read, Write};
use std::net::{Shutdown, SocketAddr, TcpListener, TcpStream};
use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex, PoisonError};
use std::thread;
use std::time::{Duration, Instant};
use ureq::http::StatusCode;

const MOST_CLIENTS: usize = 32;
const MOST_REQUEST_BYTES: usize = 16 << 10;
const MOST_HEADERS: usize = 100;
/// For a request and its answer together.
const TIME_LIMIT: Duration = Duration::from_secs(10);
/// After a failure to accept, which may last while there are no descriptors.
const REST: Duration = Duration::from_millis(100);

#[derive(Clone, Copy, Serialize)]
pub struct Requests {
    pub answered: u64,
    /// Clients that were too slow, left early, or found too many others.
    pub unanswered: u64,
}

#[derive(Default)]
struct Shared {
    overview: Mutex<Option<Arc<Overview>>>,
    clients: AtomicUsize,
    answered: AtomicU64,
    unanswered: AtomicU64,
}

/// Its threads end with the process.
pub struct Server {
    pub address: SocketAddr,
    shared: Arc<Shared>,
}

impl Server {
    pub fn bind(address: SocketAddr) -> anyhow::Result<Self> {
        let start = || -> io::Result<Self> {
            let (listener, shared) = (TcpListener::bind(address)?, Arc::<Shared>::default());
            let server = Self { address: listener.local_addr()?, shared: shared.clone() };
            thread::Builder::new()
                .name("server".into())
                .spawn(move || accept(&listener, &shared))?;
            Ok(server)
        };
        start().with_context(|| format!("cannot listen on {address}"))
    }

    pub fn publish(&self, overview: Overview) {
        *self.shared.overview.lock().unwrap_or_else(PoisonError::into_inner) =
            Some(overview.into());
    }

    pub fn requests(&self) -> Requests {
        let Shared { answered, unanswered, .. } = &*self.shared;
        Requests { answered: answered.load(Relaxed), unanswered: unanswered.load(Relaxed) }
    }
}

fn accept(listener: &TcpListener, shared: &Arc<Shared>) {
    loop {
        let Ok((stream, _)) = listener.accept() else {
            thread::sleep(REST);
            continue;
        };
        let own = shared.clone();
        let serve = move || {
            let mut client = Client { stream, deadline: Instant::now() + TIME_LIMIT };
            let outcome = if client.serve(&own).is_ok() { &own.answered } else { &own.unanswered };
            outcome.fetch_add(1, Relaxed);
            client.part();
            own.clients.fetch_sub(1, Relaxed);
        };
        let has_room = shared.clients.fetch_add(1, Relaxed) < MOST_CLIENTS;
        if !has_room || thread::Builder::new().name("client".into()).spawn(serve).is_err() {
            shared.unanswered.fetch_add(1, Relaxed);
            shared.clients.fetch_sub(1, Relaxed);
        }
    }
}

/// Its reads and writes share one deadline, so a trickle of bytes gains it no time.
struct Client {
    stream: TcpStream,
    deadline: Instant,
}

impl Client {
    fn serve(&mut self, shared: &Shared) -> io::Result<()> {
        let request = self.request()?;
        let overview = shared.overview.lock().unwrap_or_else(PoisonError::into_inner).clone();
        let Page { status, content_type, body } = match (&request, overview) {
            (Err(status), _) => Page::error(*status, "the request cannot be read"),
            (Ok((method, _)), _) if method != "GET" && method != "HEAD" => {
                Page::error(StatusCode::METHOD_NOT_ALLOWED, "there are only GET and HEAD")
            }
            (_, None) => Page::error(StatusCode::SERVICE_UNAVAILABLE, "the input is being opened"),
            (Ok((_, target)), Some(overview)) => pages::page(target, &overview),
        };
        let head = format!(
            "HTTP/1.1 {status}\r\nContent-Type: {content_type}\r\nContent-Length: {}\r\n\
             Allow: GET, HEAD\r\nCache-Control: no-store\r\nX-Content-Type-Options: nosniff\r\n\
             Connection: close\r\n\r\n",
            body.len()
        );
        let is_head = request.is_ok_and(|(method, _)| method == "HEAD");
        self.write_all((head + if is_head { "" } else { &body }).as_bytes())
    }

    /// The method and the target.
    fn request(&mut self) -> io::Result<Result<(String, String), StatusCode>> {
        let (mut bytes, mut len) = (vec![0; MOST_REQUEST_BYTES], 0);
        while len < bytes.len() {
            len += match self.read(&mut bytes[len..]) {
                Ok(0) => return Err(ErrorKind::UnexpectedEof.into()),
                Err(error) if error.kind() == ErrorKind::Interrupted => 0,
                read => read?,
            };
            let mut headers = [httparse::EMPTY_HEADER; MOST_HEADERS];
            let mut request = httparse::Request::new(&mut headers);
            match (request.parse(&bytes[..len]), request.method.zip(request.path)) {
                (Ok(httparse::Status::Partial), _) => {}
                (Ok(_), Some((method, target))) => return Ok(Ok((method.into(), target.into()))),
                (Err(httparse::Error::TooManyHeaders), _) => break,
                _ => return Ok(Err(StatusCode::BAD_REQUEST)),
            }
        }
        Ok(Err(StatusCode::REQUEST_HEADER_FIELDS_TOO_LARGE))
    }

    /// To close with bytes unread would reset the connection, and could lose the answer.
    fn part(mut self) {
        let _ = self.stream.shutdown(Shutdown::Write);
        let _ = io::copy(&mut self, &mut io::sink());
    }

    fn time_left(&self) -> io::Result<Option<Duration>> {
        let left = self.deadline.saturating_duration_since(Instant::now());
        if left.is_zero() { Err(ErrorKind::TimedOut.into()) } else { Ok(Some(left)) }
    }
}

impl Read for Client {
    fn read(&mut self, bytes: &mut [u8]) -> io::Result<usize> {
        self.stream.set_read_timeout(self.time_left()?)?;
        self.stream.read(bytes)
    }
}

impl Write for Client {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.stream.set_write_timeout(self.time_left()?)?;
        self.stream.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl fmt::Display for Requests {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "--listen answered {}", count(self.answered, "request"))?;
        if self.unanswered > 0 {
            let clients = count(self.unanswered, "client");
            write!(f, "; {clients} got no answer: too slow, gone, or one too many")?;
        }
        f.write_str(".")
    }
}
