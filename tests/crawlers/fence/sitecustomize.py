"""Loaded by each process that a test starts: even with a broken guard, it can reach nothing but 127.0.0.1."""

import sys


def refuse_other_hosts(event, arguments):
    if event in ("socket.getaddrinfo", "socket.gethostbyname"):
        host = "127.0.0.1" if arguments[0] == "localhost" else arguments[0]
    elif event in ("socket.connect", "socket.sendto") and isinstance(arguments[1], tuple):
        host = arguments[1][0]
    else:
        return
    if host not in ("127.0.0.1", b"127.0.0.1"):
        raise OSError(f"tests may not reach {host}")


sys.addaudithook(refuse_other_hosts)
