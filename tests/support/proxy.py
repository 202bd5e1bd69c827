"""A real nginx with TLS, in front of one or more of the site's processes."""

import shutil
import socket
import ssl
import subprocess
from contextlib import ExitStack, contextmanager

import httpx2
import pytest

from scout_site.server.web_server import CONNECTIONS
from tests.support.waiting import free_port, is_listening, wait_until

HOST = "scout.example.org"
FORWARDING = """
    proxy_set_header Host $http_host;
    proxy_set_header X-Forwarded-For $proxy_add_x_forwarded_for;
    proxy_set_header X-Forwarded-Proto $scheme;
    proxy_http_version 1.1;
    proxy_request_buffering off;
    client_max_body_size 0;
    limit_conn visitors 100;
"""
CONFIGURATION = """
daemon off; master_process off; pid nginx.pid; events {{ worker_connections 2048; }}
http {{
    access_log off;
    client_body_temp_path .; proxy_temp_path .; fastcgi_temp_path .; uwsgi_temp_path .; scgi_temp_path .;
    limit_conn_zone $binary_remote_addr zone=visitors:10m;
    upstream scout {{ {servers} }}
    server {{
        listen 127.0.0.1:{port} ssl;
        listen 127.0.0.1:{plain_port};
        ssl_certificate certificate.pem;
        ssl_certificate_key key.pem;
        location / {{ proxy_pass http://scout; {forwarding} }}
        location /bare/ {{ proxy_pass http://127.0.0.1:{first}/; }}
    }}
}}
"""


@contextmanager
def stalled_requests(port, tls, *, server_name, host):
    """More than the web server has connections, each with half a body."""
    half = f"POST /accounts/login/ HTTP/1.1\r\nHost: {host}\r\nContent-Length: 8\r\n\r\nuser".encode()
    with ExitStack() as stack:
        for _ in range(CONNECTIONS + 10):
            plain = socket.create_connection(("127.0.0.1", int(port)))
            stack.enter_context(tls.wrap_socket(plain, server_hostname=server_name)).sendall(half)
        yield


class Nginx:
    """Under /bare/ it passes requests on and sets no header."""

    def __init__(self, folder, ports):
        if not (program := shutil.which("nginx") or shutil.which("/usr/sbin/nginx")):
            pytest.skip("nginx is not installed")
        self.port, self.plain_port, self._folder = free_port(), free_port(), folder
        self.public_url = f"https://{HOST}"
        key = ["-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:prime256v1", "-nodes", "-keyout", "key.pem"]
        names = ["-subj", f"/CN={HOST}", "-addext", "subjectAltName=IP:127.0.0.1"]
        command = ["openssl", "req", "-x509", *key, *names, "-out", "certificate.pem"]
        subprocess.run(command, cwd=folder, check=True, capture_output=True)
        (folder / "nginx.conf").write_text(
            CONFIGURATION.format(
                servers=" ".join(f"server 127.0.0.1:{port};" for port in ports),
                port=self.port,
                plain_port=self.plain_port,
                forwarding=FORWARDING,
                first=ports[0],
            )
        )
        self._process = subprocess.Popen([program, "-p", folder, "-c", "nginx.conf", "-e", "nginx.log"])
        wait_until(lambda: is_listening(self.port), describe=(folder / "nginx.log").read_text)

    def tls(self):
        return ssl.create_default_context(cafile=self._folder / "certificate.pem")

    def visitor(self, address="127.0.0.1"):
        return httpx2.Client(
            base_url=f"https://127.0.0.1:{self.port}",
            headers={"Host": HOST, "Origin": self.public_url},
            transport=httpx2.HTTPTransport(verify=self.tls(), local_address=address),
            trust_env=False,
            timeout=60,
        )

    def stop(self):
        self._process.terminate()
        self._process.wait()
