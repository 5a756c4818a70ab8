"""The chart against a real API server, and its rendered services as plain processes. No kubelet takes part."""

import contextlib
import json
import random
import ssl
import subprocess
import urllib.request

import grpc
import openai
import pytest
import yaml
from processes import free_port, running, until_it_answers
from samples import COLOUR, ROOT, data_url, plain_picture, spoken

CHART = ROOT / "helm/segue"
SECURED = ["keys.api.value=sesame", "tls.edgeSecret=edge", "tls.meshSecret=mesh"]
EVERYTHING = [
    *SECURED,
    *("keys.huggingFace.value=x", "modelCache.create=true", "otlpEndpoint=http://collector:4318"),
    *("ingress.enabled=true", "ingress.host=segue.example", "ingress.tlsSecret=public"),
    *("defaults.autoscaling.enabled=true", "stages.thinker.autoscaling.metric=queue", "stages.talker.cpu=1.5"),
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
    assert len(deployments) == 5
    pods = f"/api/v1/namespaces/{name}/pods?dryRun=All"
    for deployment in deployments:
        pod = {"metadata": {"name": "pod"}, "spec": deployment["spec"]["template"]["spec"]}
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


def test_the_schema_refuses_a_misspelt_value():
    with pytest.raises(AssertionError, match="replica"):
        rendered("Deployment", "--set", "stages.talker.replica=2")


def test_the_service_monitor_names_ports_that_exist():
    values = ["--set", "serviceMonitor.enabled=true,networkPolicy.enabled=false"]
    ports = {port["name"] for each in rendered("Service", *values).values() for port in each["spec"]["ports"]}
    assert {each["port"] for each in rendered("ServiceMonitor", *values)["t-segue"]["spec"]["endpoints"]} < ports


def test_the_rendered_services_answer_aloud_over_tls(tmp_path):
    """Each pod gets a loopback address for 0.0.0.0, a line in a hosts file for its Service, and a folder for /etc."""
    values = ["--set", ",".join([*SECURED, "gateway.settings.liveness_timeout=15"])]
    pods = {name: each["spec"]["template"]["spec"] for name, each in rendered("Deployment", *values).items()}
    network = f"127.{random.randrange(1, 255)}.{random.randrange(255)}"
    hosts = {name: f"{network}.{number}" for number, name in enumerate(pods, 1)}
    gateway, talker = hosts["t-segue-gateway"], hosts["t-segue-talker"]
    (tmp_path / "hosts").write_text("".join(f"{address} {name}\n" for name, address in hosts.items()))
    with (tmp_path / "hosts").open("a") as file:
        file.write(f"{gateway} t-segue-gateway-peers\n")
    (tmp_path / "segue").mkdir()
    (tmp_path / "segue/deploy.yaml").write_text(rendered("ConfigMap", *values)["t-segue"]["data"]["deploy.yaml"])
    trust = ssl.create_default_context(cafile=certify(tmp_path / "tls/edge", gateway) / "ca.crt")
    mesh = certify(tmp_path / "tls/mesh", talker)

    def start(name):
        def local(text):
            return text.replace("/etc/", f"{tmp_path}/").replace("0.0.0.0", hosts[name])

        (container,) = pods[name]["containers"]
        env = {each["name"]: local(each.get("value", "sesame")) for each in container["env"]}
        env |= {"SEGUE_JAVA_OPTS": f"-Djdk.net.hosts.file={tmp_path}/hosts", "OMP_WAIT_POLICY": "passive"}
        return running([ROOT / "segue", *map(local, container["args"])], tmp_path / f"{name}.log", env)

    def probe(name, kind):
        get = pods[name]["containers"][0][kind]["httpGet"]
        return urllib.request.urlopen(f"{get['scheme'].lower()}://{hosts[name]}:8080{get['path']}", context=trust)

    with contextlib.ExitStack() as stack:
        servers = {name: stack.enter_context(start(name)) for name in pods}
        for kind in ("startupProbe", "readinessProbe", "livenessProbe"):
            for name in pods:
                until_it_answers(lambda name=name, kind=kind: probe(name, kind), *servers.values())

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
        assert 'segue_stage_queued{replica="0",stage="talker",stage_id="3"} 0' in http.get(f"http://{talker}:8080/metrics").text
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
