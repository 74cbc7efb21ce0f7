"""Measures `replay` against tcpreplay and a bare AF_XDP loop, at the far end of a veth pair."""

import statistics
import struct
import subprocess
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from itertools import pairwise
from pathlib import Path

from table import Row, outcome, timed

FRAME_BYTES = 64
FLOWS = 16
FILE_FRAMES = 20_000
GAP_NS = 100_000
LOOPS = 75
# tcpreplay needs about as long for these.
SLOW_LOOPS = 30
# A run that ends before so many looks at the counter is made again, at twice the length.
FEWEST_LOOKS = 8
MOST_LOOPS = 1000
# By the number of threads: the name of the row, and how many times tcpreplay's rate it wants.
TOP_SPEEDS = {1: ("1 thread", 1.4), 2: ("2 threads", 2.5)}
BARE_TARGET = 0.95
NEAR, FAR = "near", "far"
PATIENCE_SECONDS = 120

Command = Sequence[str | Path]


def frame(flow: int) -> bytes:
    ip_bytes = FRAME_BYTES - 14
    hosts = bytes([198, 18, 0, 1 + flow, 198, 19, 0, 1])
    ip = struct.pack("!BBHIBB2x", 0x45, 0, ip_bytes, 0, 64, 17) + hosts
    checksum = 0xFFFF - sum(struct.unpack("!10H", ip)) % 0xFFFF
    ip = ip[:10] + struct.pack("!H", checksum) + hosts
    udp = struct.pack("!4H", 5000 + flow, 9, ip_bytes - len(ip), 0)
    ethernet = bytes.fromhex("020000000002 020000000001 0800")
    return (ethernet + ip + udp).ljust(FRAME_BYTES, b"\0")


def write_capture(path: Path) -> None:
    """In microseconds, which every version of tcpreplay reads."""
    with path.open("wb") as file:
        file.write(struct.pack("<IHH4I", 0xA1B2C3D4, 2, 4, 0, 0, 65535, 1))
        for index in range(FILE_FRAMES):
            seconds, microseconds = divmod(index * GAP_NS // 1000, 10**6)
            file.write(struct.pack("<4I", 1 + seconds, microseconds, FRAME_BYTES, FRAME_BYTES))
            file.write(frame(index % FLOWS))


def build_bare_loop(folder: Path) -> Path:
    """Its frames are in a file beside it."""
    program = folder / "bare_xdp"
    timed("cc", "-O2", "-pthread", Path(__file__).with_name("bare_xdp.c"), "-o", program)
    frames = (frame(index % FLOWS) for index in range(FILE_FRAMES))
    program.with_suffix(".frames").write_bytes(b"".join(frames))
    return program


def arrivals(path: Path) -> list[int]:
    """From tcpdump's file of nanoseconds, in which every frame is one of ours."""
    records = struct.iter_unpack(f"=II{8 + FRAME_BYTES}x", path.read_bytes()[24:])
    return [seconds * 10**9 + nanoseconds for seconds, nanoseconds in records]


@dataclass(frozen=True)
class Host:
    """A network namespace with no route out."""

    pid: int

    def command(self, *words: str | Path) -> Command:
        bounded = ["timeout", str(PATIENCE_SECONDS)]
        return ["nsenter", f"--net=/proc/{self.pid}/ns/net", *bounded, *words]

    def run(self, line: str) -> None:
        timed(*self.command(*line.split()))

    def received(self) -> int:
        lines = Path(f"/proc/{self.pid}/net/dev").read_text().splitlines()
        return next(int(line.split()[2]) for line in lines if line.split()[0] == f"{FAR}:")


@contextmanager
def host() -> Iterator[Host]:
    """It lasts as long as our pipe to it, however this program ends."""
    script = "echo 1 > /proc/sys/net/ipv6/conf/default/disable_ipv6; echo; exec cat"
    command = ["unshare", "--net", "sh", "-c", script]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as holder:
        assert holder.stdout is not None
        holder.stdout.readline()
        yield Host(holder.pid)


def can_make_namespaces() -> bool:
    command = f"unshare --net ip link add {NEAR} type veth peer name {FAR}"
    return subprocess.run(command, shell=True, capture_output=True, check=False).returncode == 0


def judge(ratio: float, target: float) -> Row:
    # Rounded down, so that a miss never looks like its target.
    shown = f"{int(ratio):,}x" if ratio >= 20 else f"{int(100 * ratio) / 100:.2f}x"
    return shown, f"{target:g}x", outcome(ratio >= target)


@dataclass(frozen=True)
class Cable:
    sender: Host
    receiver: Host
    capture: Path
    bare_loop: Path

    def top_speed(self, program: Command, loops: int) -> float:
        flags = ["-i", NEAR, "-K", "--topspeed", "--loop"]
        return self.rate(lambda count: [*program, *flags, str(count), self.capture], loops)

    def bare(self, threads: int, loops: int) -> Command:
        frames = self.bare_loop.with_suffix(".frames")
        return [self.bare_loop, NEAR, str(threads), str(loops), frames]

    def rate(self, looping: Callable[[int], Command], loops: int) -> float:
        """Between the first and the last look at which frames were still arriving."""
        program = looping(loops)
        command = self.sender.command(*program)
        first = self.receiver.received()
        last = first + loops * FILE_FRAMES
        looks = []
        with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE) as run:
            while run.poll() is None:
                looks.append((self.receiver.received(), time.perf_counter()))
                time.sleep(0.1)
            errors = run.communicate()[1].decode()
        looks = [look for look in looks if first < look[0] < last]
        if run.returncode != 0 or self.receiver.received() != last:
            arrived = self.receiver.received() - first
            sys.exit(f"{program[0]}: {arrived:,} of {last - first:,} frames arrived\n{errors}")
        if len(looks) < FEWEST_LOOKS:
            if 2 * loops > MOST_LOOPS:
                sys.exit(f"{program[0]} sent {last - first:,} frames too fast to be measured")
            return self.rate(looping, 2 * loops)
        return (looks[-1][0] - looks[0][0]) / (looks[-1][1] - looks[0][1])

    def errors(self, program: Command) -> tuple[float, float]:
        """The median distance from the schedule, and the median error of a gap, in nanoseconds."""
        recording = self.capture.with_name("arrived.pcap")
        flags = f"-i {FAR} -c {FILE_FRAMES} -B 65536 --time-stamp-precision=nano -w -"
        command = self.receiver.command("tcpdump", *flags.split())
        with (
            recording.open("wb") as file,
            subprocess.Popen(command, stdout=file, stderr=subprocess.PIPE) as tcpdump,
        ):
            assert tcpdump.stderr is not None
            any(b"listening on" in line for line in tcpdump.stderr)
            timed(*self.sender.command(*program, "-i", NEAR, "-K", self.capture))
            tcpdump.communicate()
        times = arrivals(recording)
        if len(times) != FILE_FRAMES:
            sys.exit(f"{program[0]}: tcpdump saw {len(times):,} of {FILE_FRAMES:,} frames")
        distances = (abs(at - times[0] - index * GAP_NS) for index, at in enumerate(times))
        gaps = (abs(later - earlier - GAP_NS) for earlier, later in pairwise(times))
        return statistics.median(distances), statistics.median(gaps)

    def compare_rates(self, ours: Command, theirs: Command, runs: int) -> Iterator[Row]:
        trial = self.sender.command(*self.bare(threads=1, loops=0))
        has_xdp = subprocess.run(trial, check=False).returncode == 0
        peer = []
        own: dict[int, list[float]] = {threads: [] for threads in TOP_SPEEDS}
        bare: dict[int, list[float]] = {threads: [] for threads in TOP_SPEEDS}
        # The contenders take turns, so that a change in the machine's load meets them all.
        for _ in range(runs):
            peer.append(self.top_speed(theirs, SLOW_LOOPS))
            for threads in TOP_SPEEDS:
                own[threads].append(self.top_speed([*ours, "--threads", str(threads)], LOOPS))
                if has_xdp:
                    bare[threads].append(self.rate(partial(self.bare, threads), LOOPS))
        for threads, (measure, times) in TOP_SPEEDS.items():
            rate = statistics.median(own[threads])
            start = "top speed", measure, f"{rate:,.0f} pkt/s"
            others = [("tcpreplay", peer, times), ("bare loop", bare[threads], BARE_TARGET)]
            for name, rates, target in others:
                if rates:
                    other = statistics.median(rates)
                    yield (*start, f"{name} {other:,.0f}", *judge(rate / other, target))
                else:
                    yield (*start, "no AF_XDP here", "", f"{target:g}x", "")

    def compare(self, sinckit: Path, runs: int) -> Iterator[Row]:
        ours: Command = [sinckit, "replay"]
        theirs: Command = ["tcpreplay"]
        yield from self.compare_rates(ours, theirs, runs)
        errors = [(*self.errors(ours), *self.errors(theirs)) for _ in range(runs)]
        medians: list[float] = [statistics.median(column) / 1000 for column in zip(*errors)]
        measures = ["from the schedule", "error of a gap"]
        for measure, own, peer, target in zip(measures, medians[:2], medians[2:], [100, 2]):
            shown = f"{own:,.2f} us", f"tcpreplay {peer:,.1f} us"
            yield ("timed", measure, *shown, *judge(peer / max(own, 0.001), target))


def measure(sinckit: Path, folder: Path, runs: int) -> Iterator[Row]:
    capture = folder / "replay.pcap"
    write_capture(capture)
    bare_loop = build_bare_loop(folder)
    with host() as sender, host() as receiver:
        sender.run(f"ip link add {NEAR} type veth peer name {FAR} netns {receiver.pid}")
        sender.run(f"ip link set {NEAR} up")
        receiver.run(f"ip link set {FAR} up")
        # Until the kernel has noticed the carrier, which can take a second, frames are discarded.
        time.sleep(1.1)
        yield from Cable(sender, receiver, capture, bare_loop).compare(sinckit, runs)
