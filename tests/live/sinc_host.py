"""A SINC host on the kernel's own UDP sockets.

serve N              prints each of the next N messages that come to SINC's port, in hex
send TO HEX...       sends messages
ask TO HEX...        sends messages, and prints an answer for each
"""

import socket
import sys

PORT = 62000

mode, first, *messages = sys.argv[1:]
host = socket.socket(socket.AF_INET6 if ":" in first else socket.AF_INET, socket.SOCK_DGRAM)
host.settimeout(50)
if mode == "serve":
    host.bind(("", PORT))
    print("listening", flush=True)
for message in messages:
    host.sendto(bytes.fromhex(message), (first, PORT))
for _ in range({"send": 0, "ask": len(messages)}[mode] if mode != "serve" else int(first)):
    print(host.recv(9000).hex(), flush=True)
