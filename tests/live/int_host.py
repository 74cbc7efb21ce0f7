"""The two ends of a TCP stream and a UDP datagram. The receiver is the collector too."""

import socket
import sys

RECEIVER = "192.0.2.11"
PORT, REPORT_PORT = 7000, 32766
STREAM = bytes(range(256)) * 200
DATAGRAM = b"of odd length"


def bound(kind: socket.SocketKind, port: int) -> socket.socket:
    made = socket.socket(socket.AF_INET, kind)
    made.bind((RECEIVER, port))
    return made


def receive() -> None:
    server = bound(socket.SOCK_STREAM, PORT)
    datagrams, reports = bound(socket.SOCK_DGRAM, PORT), bound(socket.SOCK_DGRAM, REPORT_PORT)
    server.listen()
    print("listening", flush=True)
    print(datagrams.recv(2000) == DATAGRAM, server.accept()[0].makefile("rb").read() == STREAM)
    print(reports.recv(2000).hex())


def send() -> None:
    socket.socket(socket.AF_INET, socket.SOCK_DGRAM).sendto(DATAGRAM, (RECEIVER, PORT))
    with socket.create_connection((RECEIVER, PORT)) as stream:
        stream.sendall(STREAM)


if __name__ == "__main__":
    socket.setdefaulttimeout(30)
    {"receive": receive, "send": send}[sys.argv[1]]()
