"""Loopback servers."""

import socket
import ssl
from contextlib import contextmanager
from functools import cache
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

import httpx
import trustme


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as taken:
        return taken.getsockname()[1]


class QuietServer(ThreadingHTTPServer):
    request_queue_size = 256

    def handle_error(self, request, client_address):
        pass  # clients hang up, or are killed on purpose


@contextmanager
def serving(handler):
    """Yields the origin of a server for a BaseHTTPRequestHandler class."""
    with QuietServer(("127.0.0.1", 0), handler) as server:
        Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()


@cache
def authority():
    return trustme.CA()


@cache
def _tls(host):
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    authority().issue_cert(host).configure_cert(context)
    return context


def handler_for(reply_to):
    """A site, and a proxy that ends HTTPS itself. `reply_to` maps an httpx.Request to a Reply."""

    class Handler(BaseHTTPRequestHandler):
        protocol_version = "HTTP/1.1"
        disable_nagle_algorithm = True
        scheme = "http"

        def do_CONNECT(self):
            self.send_response(200)
            self.end_headers()
            self.request = _tls(self.path.rpartition(":")[0]).wrap_socket(self.request, True)
            self.setup()
            self.scheme, self.close_connection = "https", False

        def answer(self):
            origin = f"{self.scheme}://{self.headers['Host']}" if self.path[0] == "/" else ""
            body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            reply = reply_to(
                httpx.Request(
                    self.command, origin + self.path, headers=self.headers.items(), content=body
                )
            )
            self.send_response(reply.status)
            for name, value in ({"Content-Length": len(reply.body)} | reply.headers).items():
                self.send_header(name, str(value))
            self.end_headers()
            if self.command != "HEAD":
                self.wfile.write(reply.body)

        do_GET = do_POST = do_HEAD = do_PUT = do_DELETE = answer

        def finish(self):
            super().finish()
            self.connection.close()

        def log_message(self, *args):
            pass

    return Handler
