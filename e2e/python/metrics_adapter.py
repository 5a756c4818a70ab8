"""Stands in for prometheus-adapter: it serves Kubernetes' custom metrics API from what each pod has at /metrics."""

import contextlib
import datetime
import json
import re
import ssl
import threading
import urllib.parse
import urllib.request
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from release import get, run

API = "custom.metrics.k8s.io/v1beta2"


def reading(pod, metric):
    """None for a pod that does not serve it yet."""
    with contextlib.suppress(OSError, KeyError):
        text = urllib.request.urlopen(f"http://{pod['status']['podIP']}:8080/metrics", timeout=5).read().decode()
        if found := re.search(rf"^{metric}\{{.*\}} (.+)$", text, re.MULTILINE):
            return float(found[1])
    return None


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        url = urllib.parse.urlsplit(self.path)
        if asked := re.fullmatch(rf"/apis/{API}/namespaces/default/pods/(?:\*|%2A)/(\w+)", url.path):
            pods = get("pods", "--selector", urllib.parse.parse_qs(url.query)["labelSelector"][0])["items"]
            self.answer({"kind": "MetricValueList", "apiVersion": API, "items": list(self.values(pods, asked[1]))})
        elif url.path == f"/apis/{API}":
            offered = {"name": "pods/segue_stage_busy", "namespaced": True, "kind": "MetricValueList", "verbs": ["get"]}
            self.answer({"kind": "APIResourceList", "apiVersion": "v1", "groupVersion": API, "resources": [offered]})
        else:
            self.send_error(404)

    @staticmethod
    def values(pods, metric):
        for pod in pods:
            if (value := reading(pod, metric)) is not None:
                yield {
                    "describedObject": {"kind": "Pod", "namespace": "default", "name": pod["metadata"]["name"]},
                    "metric": {"name": metric},
                    "timestamp": datetime.datetime.now(datetime.UTC).isoformat(),
                    "value": f"{round(1000 * value)}m",
                }

    def answer(self, body):
        self.send_response(200)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(json.dumps(body).encode())

    def log_message(self, *_):
        pass


@contextlib.contextmanager
def serving(folder):
    node = get("node", "node")["status"]["addresses"][0]["address"]
    pem = folder / "adapter.pem"
    run("openssl", "req", "-x509", "-newkey", "rsa:2048", "-nodes", "-subj", "/CN=adapter", "-keyout", pem, "-out", pem)
    tls = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    tls.load_cert_chain(pem)
    with ThreadingHTTPServer((node, 0), Handler) as server:
        server.socket = tls.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever).start()
        registration = REGISTRATION.format(node=node, port=server.server_port)
        try:
            run("kubectl", "apply", "--filename=-", text=registration)
            run("kubectl", "wait", "apiservice/v1beta2.custom.metrics.k8s.io", "--for=condition=Available")
            yield
        finally:
            run("kubectl", "delete", "--filename=-", "--ignore-not-found", text=registration)
            server.shutdown()


REGISTRATION = """
apiVersion: v1
kind: Service
metadata: {{name: adapter}}
spec: {{ports: [{{port: 443}}]}}
---
apiVersion: discovery.k8s.io/v1
kind: EndpointSlice
metadata: {{name: adapter, labels: {{kubernetes.io/service-name: adapter}}}}
addressType: IPv4
ports: [{{name: "", port: {port}}}]
endpoints: [{{addresses: [{node}], conditions: {{ready: true}}}}]
---
apiVersion: apiregistration.k8s.io/v1
kind: APIService
metadata: {{name: v1beta2.custom.metrics.k8s.io}}
spec:
  group: custom.metrics.k8s.io
  version: v1beta2
  service: {{namespace: default, name: adapter}}
  insecureSkipTLSVerify: true
  groupPriorityMinimum: 100
  versionPriority: 100
"""
