import gzip
import os
import signal
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from skills_eval.common.http_client import Client, NotConnected, TooLarge


@pytest.fixture
def server():
    class Handler(BaseHTTPRequestHandler):
        protocol_version = "HTTP/1.1"

        def do_POST(self):
            body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            server.calls.append((self.command, self.path, self.headers, body))
            if body == b"interrupt":
                os.kill(os.getpid(), signal.SIGINT)
                server.done.wait(10)
                server.done.set()
            if body in (b"drop", b"interrupt"):
                self.close_connection = True
                return
            content = gzip.compress(body)
            self.wfile.write(b"HTTP/1.1 100 Continue\r\n\r\n")
            self.send_response(200)
            self.send_header("Content-Encoding", "gzip")
            self.send_header("Content-Length", str(len(content)))
            self.end_headers()
            self.wfile.write(content)

        def do_GET(self):
            self.do_POST()

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.calls, server.done = [], threading.Event()
        server.url = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.done.set()
        server.shutdown()


def test_a_request_goes_as_it_was_written(server):
    url = server.url.replace("//", "//me:p%40ss@") + "/模型 a/b%2Fc?q=1"
    client = Client(url, {"authorization": "Bearer x", "X-A": "1", "X-Empty": ""})
    body = b"\0" + b"x" * 2**21
    assert client.send(body, 9, 2**22, {"x-a": "2"})[1] == body
    client.send(None, 9, 9, target="/ready")
    (_, path, headers, _), get = server.calls
    assert path == "/%E6%A8%A1%E5%9E%8B%20a/b%2Fc?q=1"
    assert headers.get_all("Authorization") == ["Basic bWU6cEBzcw=="]
    assert (headers.get_all("X-A"), headers["X-Empty"], headers["Expect"]) == (["2"], "", None)
    assert (get[0], get[1], get[2]["X-A"], get[3]) == ("GET", "/ready", "1", b"")


def test_a_header_cannot_add_another(server):
    with pytest.raises(OSError, match="line break"):
        Client(server.url, {}).send(b"", 9, 9, {"X-A": "1\r\nX-B: 2"})
    assert server.calls == []


def test_a_request_that_was_dropped_is_not_sent_again(server):
    client = Client(server.url, {})
    client.send(b"first", 9, 9)
    with pytest.raises(ConnectionResetError):
        client.send(b"drop", 9, 9)
    assert client.send(b"last", 9, 9)[1] == b"last"
    assert [call[3] for call in server.calls] == [b"first", b"drop", b"last"]


def test_the_limit_is_on_the_decoded_size(server):
    with pytest.raises(TooLarge):
        Client(server.url, {}).send(b"x" * 10**6, 9, 10**5)


def test_a_stream_gives_the_final_head(server):
    got = []
    head = Client(server.url, {}).stream("/", {}, b"hi", 9, 99, lambda *each: got.append(each))
    assert head.status == 200 and ("Content-Encoding", "gzip") in head.headers
    assert got == [(head, b"hi")]


def test_ctrl_c_ends_a_call_of_the_main_thread(server):
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        with pytest.raises(KeyboardInterrupt):
            Client(server.url, {}).send(b"interrupt", 20, 9)
    finally:
        signal.signal(signal.SIGINT, before)
    assert not server.done.is_set()


@pytest.mark.parametrize("skipped", ["", "other.invalid", "10.0.0.0/8"])
def test_the_proxy_is_read_in_either_case(server, monkeypatch, skipped):
    for name in ("http_proxy", "no_proxy"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("HTTP_PROXY", server.url)
    monkeypatch.setenv("NO_PROXY", skipped)
    Client("http://模型.invalid/v1", {}).send(b"", 9, 9)
    assert server.calls[0][1] == "http://xn--xgs754b.invalid/v1"


def test_a_server_without_tls_is_named_as_the_obstacle(server):
    with pytest.raises(NotConnected) as caught:
        Client(server.url.replace("http", "https"), {}).send(b"", 2, 9)
    assert caught.value.obstacle == "tls"


def test_a_socks_proxy_is_asked_for_the_host(server, monkeypatch):
    asked = []

    class Socks(server.RequestHandlerClass):
        def handle(self):  # it then plays the far end itself
            self.rfile.read(self.rfile.read(2)[1])
            self.wfile.write(b"\5\0")
            asked.append(self.rfile.read(self.rfile.read(5)[4] + 2))
            self.wfile.write(b"\5\0\0\1" + bytes(6))
            super().handle()

    server.RequestHandlerClass = Socks
    for name in ("http_proxy", "HTTP_PROXY", "all_proxy"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("ALL_PROXY", server.url.replace("http", "socks5h"))
    assert Client("http://model.invalid/v1", {}).send(b"hi", 9, 9)[1] == b"hi"
    assert asked == [b"model.invalid\0\x50"]
