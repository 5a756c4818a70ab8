"""Starts the servers that are measured, one at a time, and stops them."""

import json
import os
import signal
import socket
import subprocess
import time
import urllib.request
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

Json = dict[str, Any]
KIT = Path(__file__).parents[2]
START_TIMEOUT_S = 300


@dataclass(frozen=True)
class Rig:
    """What the servers run with. Both use the libraries in `engine`."""

    device: str
    engine: Path
    llama_server: Path
    logs: Path

    @contextmanager
    def upstream(self, model: Path, slots: int) -> Iterator[str]:
        """llama-server at its quickest: one pool, and on a GPU sampling on the device."""
        port = free_port()
        command = [self.llama_server, "--model", model, "--port", port, "--parallel", slots, "-c", 1024 * slots, "-kvu"]
        command += ["--device", "none"] if self.device == "cpu" else ["-ngl", "all", "-bs"]
        for projector in model.parent.glob("mmproj*"):
            command += ["--mmproj", projector]
        with self._running("llama-server", command, {"LD_LIBRARY_PATH": library_path(self.engine)}) as process:
            yield await_health(port, process)

    @contextmanager
    def segue(self, model: Path, thinkers: int = 1, speaks: bool = False) -> Iterator[str]:
        """A mesh with nothing tuned. If it speaks, its talker is the stand-in that makes silence."""
        shared = {"model": str(model), "device": self.device, "library": str(self.engine)}
        stages: list[Json] = [{"stage_id": 2, "backend": {"name": "llamacpp.text.v2", **shared}, "replicas": thinkers}]
        if any(model.parent.glob("mmproj*")):
            stages.append({"stage_id": 1, "backend": {"name": "llamacpp.mtmd.v1", **shared}})
        port, talker_port = free_port(), free_port()
        if speaks:
            talker = {"name": "onnx.piper.v1", "max_num_seqs": 2048}
            stages.append({"stage_id": 3, "backend": talker, "endpoint": f"127.0.0.1:{talker_port}"})
        config = self.logs / "deploy.yaml"
        config.write_text(json.dumps({"stages": stages}))
        gateway = [KIT / "segue", "up", "--config", config, "--port", port, "--grpc-port", 0]
        with self._running("segue", gateway, {}) as process:
            if not speaks:
                yield await_health(port, process)
                return
            java = [KIT / "jre/bin/java", "-cp", f"{KIT}/stand-ins:{KIT}/lib/stage-text/*"]
            stand_in = [*java, "dev.segue.kit.SilentTalker", "--port", talker_port]
            with self._running("talker", stand_in, {}):
                yield await_health(port, process)

    @contextmanager
    def _running(self, name: str, command: list[Any], variables: dict[str, str]) -> Iterator[subprocess.Popen[bytes]]:
        with (self.logs / f"{name}.log").open("a") as log:
            process = subprocess.Popen(list(map(str, command)), stdout=log, stderr=log, env=os.environ | variables)
        try:
            yield process
        finally:
            process.send_signal(signal.SIGTERM)
            try:
                process.wait(30)
            except subprocess.TimeoutExpired:
                process.kill()


def library_path(first: Path) -> str:
    return os.pathsep.join(filter(None, [str(first), os.environ.get("LD_LIBRARY_PATH")]))


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return int(listener.getsockname()[1])


def await_health(port: int, process: subprocess.Popen[bytes]) -> str:
    url = f"http://127.0.0.1:{port}"
    deadline = time.monotonic() + START_TIMEOUT_S
    while process.poll() is None and time.monotonic() < deadline:
        try:
            urllib.request.urlopen(url + "/health").close()
            return url
        except OSError:
            time.sleep(0.1)
    raise RuntimeError(f"{process.args!r} did not start. See its log.")


def replicas(url: str) -> list[Json]:
    with urllib.request.urlopen(url + "/segue/status") as response:
        return list(json.load(response)["stages"])


def memory(url: str) -> Json:
    """For each replica on a GPU, in MiB: what it holds there now and at most on the host, beside its leases."""
    query = ["nvidia-smi", "--query-compute-apps=pid,used_memory", "--format=csv,noheader,nounits"]
    held = dict(line.split(", ") for line in subprocess.check_output(query, text=True).splitlines())
    return {
        replica["role"]: {
            "gpu": int(held.get(str(replica["pid"]), 0)),
            "gpu_when_loaded": int(plan["loaded_gpu_bytes"]) >> 20,
            "gpu_lease": int(plan["reserved_bytes"]["gpu_ram"]) >> 20,
            "host": int(plan["peak_resident_bytes"]) >> 20,
            "host_lease": int(plan["reserved_bytes"]["host_ram"]) >> 20,
        }
        for replica in replicas(url)
        if "gpu_ram" in (plan := replica["execution_plan"])["reserved_bytes"]
    }
