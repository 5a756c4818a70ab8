"""The chart's release on the cluster that KUBECONFIG names, from a place that reaches its Services and pods."""

import base64
import json
import subprocess
import time
import urllib.request

import openai
from samples import ROOT


def run(*command, text=None):
    done = subprocess.run(command, input=text, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def get(*what):
    return json.loads(run("kubectl", "get", *what, "--output=json"))


def pods(component=None):
    selector = f"app.kubernetes.io/component={component}" if component else "app.kubernetes.io/component"
    return get("pods", "--selector", selector)["items"]


def until(condition, timeout_s=300):
    """Returns the condition's first true value."""
    deadline = time.monotonic() + timeout_s
    while not (value := condition()):
        assert time.monotonic() < deadline, run("kubectl", "get", "pods,hpa")
        time.sleep(0.5)
    return value


class Release:
    def __init__(self, *values):
        self._helm("install", values)
        self.address = get("service", "segue-gateway")["spec"]["clusterIP"]
        self.key = base64.b64decode(get("secret", "segue-api")["data"]["key"]).decode()

    def upgrade(self, *values):
        """Returns once the new pods serve and the old ones are gone."""
        self._helm("upgrade", values, "--reuse-values")
        until(lambda: not any("deletionTimestamp" in pod["metadata"] for pod in pods()))

    def client(self):
        """It keeps its connection and never tries again, so that every loss shows."""
        return openai.OpenAI(base_url=f"http://{self.address}:8080/v1", api_key=self.key, max_retries=0, timeout=120)

    def status(self):
        headers = {"Authorization": f"Bearer {self.key}"}
        request = urllib.request.Request(f"http://{self.address}:8080/segue/status", headers=headers)
        return json.load(urllib.request.urlopen(request))

    def replicas(self, role):
        return [replica for replica in self.status()["stages"] if replica["role"] == role]

    @staticmethod
    def _helm(verb, values, *options):
        settings = [f"--set={value}" for value in values]
        run("helm", verb, "segue", ROOT / "helm/segue", "--wait", "--timeout=15m", *settings, *options)
