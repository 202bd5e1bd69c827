import socket
import time


def wait_until(condition, *, timeout_s=60, describe=lambda: ""):
    deadline = time.monotonic() + timeout_s
    while not (value := condition()):
        assert time.monotonic() < deadline, f"Still waiting after {timeout_s} s. {describe()}"
        time.sleep(0.05)
    return value


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def join(futures):
    for future in futures:
        future.result(timeout=60)
