"""Stands in for etcd, of which envtest only asks whether it is healthy. It runs without fakeapi on its path."""

import argparse
import socketserver
from urllib.parse import urlsplit


class _Healthy(socketserver.StreamRequestHandler):
    def handle(self) -> None:
        while self.rfile.readline(65536).strip():
            pass
        self.wfile.write(b'HTTP/1.0 200 OK\r\nContent-Type: application/json\r\n\r\n{"health":"true"}')


class _Server(socketserver.ThreadingTCPServer):
    allow_reuse_address = daemon_threads = True


def main() -> None:
    parser = argparse.ArgumentParser(prog="etcd", allow_abbrev=False)
    parser.add_argument("--listen-client-urls", required=True)
    url = urlsplit(parser.parse_known_args()[0].listen_client_urls.partition(",")[0])
    _Server((url.hostname or "127.0.0.1", url.port or 2379), _Healthy).serve_forever()


if __name__ == "__main__":
    main()
