"""The chart against a real API server, and its rendered services as plain processes. No kubelet takes part."""

import contextlib
import functools
import hashlib
import json
import random
import re
import socket
import ssl
import subprocess
import sys
import urllib.request
from unittest.mock import ANY

import grpc
import openai
import pytest
import yaml
from processes import free_port, running, until_it_answers
from samples import CAPITAL, COLOUR, ROOT, data_url, plain_picture, spoken

CHART = ROOT / "helm/segue"
SECURED = ["keys.api.value=sesame", "tls.edgeSecret=edge", "tls.meshSecret=mesh"]
EVERYTHING = [
    *SECURED,
    *("keys.huggingFace.value=x", "modelCache.create=true", "otlpEndpoint=http://collector:4318"),
    *("ingress.enabled=true", "ingress.host=segue.example", "ingress.tlsSecret=public"),
    *("defaults.autoscaling.enabled=true", "stages.thinker.autoscaling.metric=queue", "stages.talker.cpu=1.5"),
    *("stages.talker.autoscaling.metric=busy", "defaults.autoscaling.behavior.scaleDown.stabilizationWindowSeconds=60"),
    *("defaults.cpuRequest=0.5", "gateway.voices.existingClaim=voices", "dashboard.enabled=true"),
]
VALUES = {
    "plain": [],
    "everything": ["--set", ",".join(EVERYTHING)],
    **{example.stem: ["--values", example] for example in (CHART / "examples").iterdir()},
}


def run(*command, cwd=None):
    done = subprocess.run(command, capture_output=True, text=True, cwd=cwd)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout + done.stderr


def rendered(kind, *options):
    documents = yaml.safe_load_all(run("helm", "template", "t", CHART, *options))
    return {each["metadata"]["name"]: each for each in documents if each and each["kind"] == kind}


def certify(folder, address="127.0.0.1"):
    """A certificate that is its own authority, laid out as a Secret's files are."""
    folder.mkdir(parents=True)
    subject = ["-subj", f"/CN={folder.name}", "-addext", f"subjectAltName=IP:{address}"]
    files = ["-keyout", "tls.key", "-out", "tls.crt"]
    run("openssl", "req", "-x509", "-newkey", "rsa:2048", "-nodes", *subject, *files, cwd=folder)
    (folder / "ca.crt").write_bytes((folder / "tls.crt").read_bytes())
    return folder


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    home, port = tmp_path_factory.mktemp("cluster"), free_port()
    tls, url = certify(home / "tls"), f"https://127.0.0.1:{port}"
    store, peer = (f"http://127.0.0.1:{free_port()}" for _ in range(2))
    (home / "tokens").write_text("token,admin,1,system:masters\n")
    etcd = f"""etcd --data-dir=etcd --listen-client-urls={store} --advertise-client-urls={store}
        --listen-peer-urls={peer} --initial-advertise-peer-urls={peer} --initial-cluster=default={peer}"""
    api = f"""kube-apiserver --etcd-servers={store} --bind-address=127.0.0.1 --advertise-address=127.0.0.1
        --secure-port={port} --endpoint-reconciler-type=none --service-cluster-ip-range=10.96.0.0/16
        --token-auth-file=tokens --tls-cert-file=tls/tls.crt --tls-private-key-file=tls/tls.key
        --service-account-issuer=test --service-account-key-file=tls/tls.key
        --service-account-signing-key-file=tls/tls.key --disable-admission-plugins=ServiceAccount"""

    def call(path, body=None):
        headers = {"Authorization": "Bearer token", "Content-Type": "application/json"}
        request = urllib.request.Request(url + path, body and json.dumps(body).encode(), headers)
        return urllib.request.urlopen(request, context=ssl.create_default_context(cafile=tls / "ca.crt")).read()

    call.flags = ["--kube-apiserver", url, "--kube-token", "token", "--kube-ca-file", tls / "ca.crt"]
    call.flags += ["--kubeconfig", "/dev/null"]
    with running(etcd.split(), home / "etcd.log", cwd=home) as one, running(api.split(), home / "log", cwd=home) as two:
        until_it_answers(lambda: call("/readyz"), two, one)
        yield call


@pytest.mark.parametrize("name", VALUES)
def test_it_lints_and_installs_where_pods_are_restricted(cluster, name):
    run("helm", "lint", "--strict", CHART, *VALUES[name])
    labels = {"pod-security.kubernetes.io/enforce": "restricted"}
    cluster("/api/v1/namespaces", {"metadata": {"name": name, "labels": labels}})

    printed = run("helm", "install", "t", CHART, "--namespace", name, *cluster.flags, *VALUES[name])

    assert "unknown field" not in printed
    # The level is enforced on pods, and no controller is here to make them.
    deployments = json.loads(cluster(f"/apis/apps/v1/namespaces/{name}/deployments"))["items"]
    assert len(deployments) == (7 if name == "pipelines" else 5)
    pods = f"/api/v1/namespaces/{name}/pods?dryRun=All"
    tests = [each["spec"] for each in rendered("Pod", *VALUES[name]).values()]
    for spec in tests + [each["spec"]["template"]["spec"] for each in deployments]:
        pod = {"metadata": {"name": "pod"}, "spec": spec}
        cluster(pods, pod)
    del pod["spec"]["securityContext"]
    with pytest.raises(OSError, match="403"):
        cluster(pods, pod)


def test_it_makes_both_keys_and_keeps_them_across_upgrades(cluster):
    def keys():
        secrets = json.loads(cluster("/api/v1/namespaces/kept/secrets?labelSelector=app.kubernetes.io/name=segue"))
        return {secret["metadata"]["name"]: secret["data"]["key"] for secret in secrets["items"]}

    printed = run("helm", "install", "t", CHART, "--namespace", "kept", "--create-namespace", *cluster.flags)
    made = keys()
    run("helm", "upgrade", "t", CHART, "--namespace", "kept", "--set", "stages.talker.replicas=2", *cluster.flags)

    assert "get secret t-segue-api" in printed
    assert made.keys() == {"t-segue-api", "t-segue-mesh"}
    assert len(set(made.values())) == 2
    assert keys() == made
    assert rendered("Secret", "--set", "open=true").keys() == {"t-segue-mesh"}


@pytest.mark.parametrize("name", VALUES)
def test_segue_accepts_the_config(name, tmp_path):
    (tmp_path / "deploy.yaml").write_text(rendered("ConfigMap", *VALUES[name])["t-segue"]["data"]["deploy.yaml"])
    assert "t-segue-thinker" in run(ROOT / "segue", "up", "--dry-run", "--config", tmp_path / "deploy.yaml")


def test_a_budget_sets_the_demand_the_threads_and_the_pods_resources():
    values = ["--set-json", 'stages.thinker={"memory": "3Gi", "cpu": 3.5, "autoscaling": {"enabled": true}}']
    before, after = rendered("Deployment"), rendered("Deployment", *values)
    config = yaml.safe_load(rendered("ConfigMap", *values)["t-segue"]["data"]["deploy.yaml"])
    (stage,) = (stage for stage in config["stages"] if stage["stage_id"] == 2)

    assert (stage["backend"]["threads"], stage["resource_budget"]) == (3, {"demands": {"host_ram": "3Gi"}})
    thinker = after["t-segue-thinker"]["spec"]
    assert thinker["template"]["spec"]["containers"][0]["resources"]["limits"] == {"cpu": 3.5, "memory": "3Gi"}
    assert "replicas" not in thinker
    assert before["t-segue-talker"] == after["t-segue-talker"]


@pytest.mark.parametrize(
    ("thinker", "stops_first"),
    [
        ({}, False),
        ({"extraResources": {"ephemeral-storage": "1Gi"}}, False),
        ({"extraResources": {"nvidia.com/gpu": 0}}, False),
        ({"extraResources": {"nvidia.com/gpu": 1}}, True),
        ({"extraResources": {"amd.com/gpu": 1}, "rollout": "startFirst"}, False),
        ({"rollout": "stopFirst"}, True),
    ],
)
def test_a_rollout_needs_no_spare_device(thinker, stops_first):
    deployments = rendered("Deployment", "--set-json", f"stages.thinker={json.dumps(thinker)}")
    stopped = {name: each["spec"]["strategy"]["rollingUpdate"]["maxUnavailable"] for name, each in deployments.items()}
    assert stopped == dict.fromkeys(deployments, 0) | {"t-segue-thinker": int(stops_first)}


def test_voices_are_uploaded_only_where_they_would_last():
    def gateway(*values):
        pod = rendered("Deployment", *values)["t-segue-gateway"]["spec"]["template"]["spec"]
        (container,) = pod["containers"]
        claims = {each["name"]: each.get("persistentVolumeClaim") for each in pod["volumes"]}
        mounted = {each["mountPath"]: claims[each["name"]] for each in container["volumeMounts"]}
        variables = {each["name"]: each.get("value") for each in container["env"]}
        return variables.get("SEGUE_VOICES"), mounted.get("/var/cache/segue/voices")

    assert gateway() == ("off", None)
    assert gateway("--set", "gateway.voices.existingClaim=ours") == (None, {"claimName": "ours"})


def test_the_alerts_watch_only_the_jobs_of_their_own_release():
    (group,) = rendered("PrometheusRule", "--set", "alerts.enabled=true")["t-segue"]["spec"]["groups"]
    scraped = {name for name, each in rendered("Service").items() if each["spec"].get("clusterIP") == "None"}
    selectors = [selector for rule in group["rules"] for selector in re.findall(r"\{.*?\}", rule["expr"])]

    assert len(selectors) >= len(group["rules"]) > 0
    for selector in selectors:
        jobs = re.match(r'\{namespace="default", job=~"(.*?)"', selector)[1]
        assert {job for job in [*scraped, "t-segue-two-talker"] if re.fullmatch(jobs, job)} == scraped


def test_the_schema_refuses_a_misspelt_value():
    with pytest.raises(AssertionError, match="replica"):
        rendered("Deployment", "--set", "stages.talker.replica=2")


def test_the_service_monitor_names_ports_that_exist():
    values = ["--set", "serviceMonitor.enabled=true,networkPolicy.enabled=false"]
    ports = {port["name"] for each in rendered("Service", *values).values() for port in each["spec"]["ports"]}
    assert {each["port"] for each in rendered("ServiceMonitor", *values)["t-segue"]["spec"]["endpoints"]} < ports


class Pods:
    """Each pod gets a loopback address for 0.0.0.0, a line in a hosts file for its Service, and a folder for /etc."""

    def __init__(self, folder, *values):
        values = [*values, "--set", "gateway.settings.liveness_timeout=15"]
        deployments = rendered("Deployment", *values)
        self.folder = folder
        self.containers = {
            name: each["spec"]["template"]["spec"]["containers"][0] for name, each in deployments.items()
        }
        network = f"127.{random.randrange(1, 255)}.{random.randrange(255)}"
        self.hosts = {name: f"{network}.{number}" for number, name in enumerate(deployments, 1)}
        names = self.hosts | {"t-segue-gateway-peers": self.hosts["t-segue-gateway"]}
        (folder / "hosts").write_text("".join(f"{address} {name}\n" for name, address in names.items()))
        (folder / "segue").mkdir()
        config = rendered("ConfigMap", *values)["t-segue"]["data"]["deploy.yaml"]
        (folder / "segue/deploy.yaml").write_text(config.replace("/etc/", f"{folder}/"))

    @contextlib.contextmanager
    def running(self, trust=None):
        """Every secret is "sesame"."""
        with contextlib.ExitStack() as stack:
            servers = {name: stack.enter_context(self._start(name)) for name in self.hosts}
            for kind in ("startupProbe", "readinessProbe", "livenessProbe"):
                for name in self.hosts:
                    until_it_answers(functools.partial(self._probe, name, kind, trust), *servers.values())
            yield servers

    def _start(self, name):
        def local(text):
            return text.replace("/etc/", f"{self.folder}/").replace("0.0.0.0", self.hosts[name])

        container = self.containers[name]
        env = {each["name"]: local(each.get("value", "sesame")) for each in container["env"] or []}
        env |= {"SEGUE_JAVA_OPTS": f"-Djdk.net.hosts.file={self.folder}/hosts", "OMP_WAIT_POLICY": "passive"}
        command = [*container.get("command", [ROOT / "segue"]), *map(local, container["args"])]
        return running(command, self.folder / f"{name}.log", env)

    def _probe(self, name, kind, trust):
        probe, host = self.containers[name][kind], self.hosts[name]
        if "grpc" in probe:
            return socket.create_connection((host, probe["grpc"]["port"])).close()
        get = probe["httpGet"]
        return urllib.request.urlopen(f"{get['scheme'].lower()}://{host}:8080{get['path']}", context=trust)


def test_two_pipelines_share_a_talker_and_a_filter_has_no_secret(tmp_path):
    redactor = {
        "command": [sys.executable, str(ROOT / "examples/filters/redact_cards.py")],
        "args": ["0.0.0.0:9090"],
        "env": [{"name": "PYTHONPATH", "value": str(ROOT / "proto/src/main/proto")}],
    }
    pipelines = [
        {"name": "support", "stages": ["redactor", "support-thinker", "talker"]},
        {"name": "guide", "stages": ["thinker", "talker"]},
    ]
    stages = {"transcriber": {"enabled": False}, "vision": {"enabled": False}, "redactor": redactor}
    (tmp_path / "values.yaml").write_text(yaml.dump({"pipelines": pipelines, "stages": stages}))
    pods = Pods(tmp_path, *VALUES["pipelines"], "--values", tmp_path / "values.yaml")
    (tmp_path / "keys").mkdir()
    (tmp_path / "keys/keys.yaml").write_text(f"keys: [{{name: till, sha256: {hashlib.sha256(b'own').hexdigest()}}}]")
    assert [each["name"] for each in pods.containers["t-segue-redactor"]["env"]] == ["PYTHONPATH"]

    with pods.running() as servers:
        url = f"http://{pods.hosts['t-segue-gateway']}:8080"
        until_it_answers(lambda: urllib.request.urlopen(f"{url}/health"), *servers.values())
        client, used = openai.OpenAI(base_url=f"{url}/v1", api_key="own"), {}
        for name in ("support", "guide"):
            options = {"model": name, "temperature": 0, "modalities": ["text", "audio"]}
            reply = client.chat.completions.create(messages=[{"role": "user", "content": CAPITAL}], **options)
            assert "Paris" in reply.choices[0].message.audio.transcript
            used[name] = {each["role"]: each["stage_id"] for each in reply.segue["stage_times"]}

    assert used["guide"] == {"thinker": 2, "talker": 3}
    assert used["support"] == {"filter": ANY, "thinker": ANY, "talker": 3}
    assert used["support"]["thinker"] != 2


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ("stages.vision.enabled=false", "names vision"),
        ("pipelines=null", "List `pipelines`"),
        ("stages.spare.role=talker,stages.spare.memory=1Gi,stages.spare.backend.name=onnx.piper.v1", "in no pipeline"),
        ("open=true", "cannot be open"),
    ],
)
def test_pipelines_that_every_pod_would_refuse_are_not_rendered(change, message):
    with pytest.raises(AssertionError, match=message):
        rendered("Deployment", *VALUES["pipelines"], "--set", change)


def test_the_rendered_services_answer_aloud_over_tls(tmp_path):
    pods = Pods(tmp_path, "--set", ",".join(SECURED))
    gateway, talker = pods.hosts["t-segue-gateway"], pods.hosts["t-segue-talker"]
    trust = ssl.create_default_context(cafile=certify(tmp_path / "tls/edge", gateway) / "ca.crt")
    mesh = certify(tmp_path / "tls/mesh", talker)

    with pods.running(trust) as servers:
        http = openai.DefaultHttpxClient(verify=trust)
        client = openai.OpenAI(base_url=f"https://{gateway}:8080/v1", api_key="sesame", http_client=http)
        question = client.audio.transcriptions.create(model="any", file=spoken(client, COLOUR, "wav")).text
        picture = {"type": "image_url", "image_url": {"url": data_url(plain_picture("red"))}}
        reply = client.chat.completions.create(
            model="any",
            temperature=0,
            modalities=["text", "audio"],
            messages=[{"role": "user", "content": [picture, {"type": "text", "text": question}]}],
        )
        assert "red" in reply.choices[0].message.audio.transcript.lower()
        assert len(reply.choices[0].message.audio.data) > 10_000

        # The gateway is its own peer, so a 404 shows that peers reach each other with the key and over TLS.
        abort = http.post(f"https://{gateway}:8080/segue/requests/x/abort", headers=client.auth_headers)
        assert abort.status_code == 404
        assert (
            'segue_stage_queued{replica="0",stage="talker",stage_id="3"} 0'
            in http.get(f"http://{talker}:8080/metrics").text
        )
        stranger = certify(tmp_path / "stranger")
        assert [is_let_in(talker, mesh, shown) for shown in (mesh, stranger, None)] == [True, False, False]
        assert not is_let_in(talker, mesh, mesh, "/segue.v1.StageService/Describe")

        servers["t-segue-gateway"].terminate()
        servers["t-segue-gateway"].wait(30)
        lines = [json.loads(line) for line in servers["t-segue-gateway"].log.read_text().splitlines()]
        outcomes = [line.get("finish") or line["failure"] for line in lines if "request" in line]
        assert outcomes == ["stop", "stop", "stop", "not_found"]
        assert not any(word in log.read_text() for log in tmp_path.glob("*.log") for word in ("sesame", "dominant"))


def is_let_in(stage, mesh, shown, method="/grpc.health.v1.Health/Check"):
    own = [(shown / name).read_bytes() for name in ("tls.key", "tls.crt")] if shown else []
    with grpc.secure_channel(f"{stage}:9090", grpc.ssl_channel_credentials((mesh / "ca.crt").read_bytes(), *own)) as to:
        return to.unary_unary(method).future(b"", timeout=20).code() == grpc.StatusCode.OK
