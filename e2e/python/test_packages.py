"""docker-compose.yml, as far as it can be checked without an engine, and the archive."""

import json
import os
import re
import subprocess
import urllib.request

import openai
import yaml
from processes import free_port, running, until_it_answers
from samples import ROOT, spoken


def test_compose_runs_each_stage_of_its_config_so_that_it_can_be_scaled():
    services = json.loads(subprocess.check_output(["docker-compose", "config", "--format=json"], cwd=ROOT))["services"]
    targets = re.findall(r"^FROM base AS (\w+)", (ROOT / "Dockerfile").read_text(), re.MULTILINE)
    assert {service["build"]["target"] for service in services.values()} == set(targets) - {"portable"}

    config = services["gateway"]["volumes"][0]["source"]
    subprocess.run([ROOT / "segue", "up", "--dry-run", "--config", config], check=True)
    with open(config) as file:
        stages = yaml.safe_load(file)["stages"]
    assert len(stages) == 4
    for stage in stages:
        service = services[re.fullmatch(r"dns:///(\w+):9090", stage["endpoint"])[1]]
        assert f"--stage-id {stage['stage_id']} " in " ".join(service["command"])
        assert not {"ports", "container_name"} & service.keys()


def test_compose_makes_its_keys_once_and_shows_stages_only_their_own(tmp_path):
    services = json.loads(subprocess.check_output(["docker-compose", "config", "--format=json"], cwd=ROOT))["services"]
    script, *files = services.pop("keys")["entrypoint"]
    for name, service in services.items():
        read = {path for variable, path in service["environment"].items() if variable.endswith("_FILE")}
        mounted = {volume["target"] + "/key" for volume in service["volumes"]} & set(files)
        assert read == mounted == (set(files) if name == "gateway" else {"/run/segue/mesh/key"})
        assert "keys" in service["depends_on"]

    def make():
        subprocess.run([script.replace("/opt/segue", str(ROOT)), tmp_path / "a", tmp_path / "b"], check=True)
        return [(tmp_path / name).read_text() for name in "ab"]

    first = make()
    assert [len(key) for key in set(first)] == [64, 64]
    assert make() == first


def test_the_charts_gpu_example_uses_the_dockerfiles_cuda_targets():
    targets = re.findall(r"^FROM \S+ AS (\S+)", (ROOT / "Dockerfile").read_text(), re.MULTILINE)
    stages = yaml.safe_load((ROOT / "helm/segue/examples/gpu.yaml").read_text())["stages"]
    on_gpu = {role: stage["image"] for role, stage in stages.items() if stage.get("backend", {}).get("device")}

    assert on_gpu == {role: f"segue/{role}-cuda:0.1.0" for role in ("vision", "thinker")}
    assert {f"{role}-cuda" for role in on_gpu} < set(targets)


def test_the_archive_runs_from_any_folder(tmp_path, monkeypatch):
    archive = subprocess.check_output([ROOT / "scripts/archive.sh", tmp_path], text=True).strip()
    folder, port = tmp_path / "some where", free_port()
    folder.mkdir()
    subprocess.run(["tar", "-xf", archive, "--strip-components=1", "-C", folder], check=True)
    os.remove(archive)
    monkeypatch.delenv("SEGUE_INSTALL", raising=False)
    (tmp_path / "talker.yaml").write_text("stages: [{backend: {name: onnx.piper.v1}}]")

    command = [folder / "segue", "up", "--config=talker.yaml", f"--port={port}", "--grpc-port=0"]
    with running(command, tmp_path / "log", cwd=tmp_path) as mesh:
        until_it_answers(lambda: urllib.request.urlopen(f"http://127.0.0.1:{port}/health"), mesh)
        client = openai.OpenAI(base_url=f"http://127.0.0.1:{port}/v1", api_key="unused")
        assert len(spoken(client, "Hello there.")) > 20_000
