"""The chart under a kubelet. `./check cluster` runs this on a node of its own."""

import base64
import itertools
import re
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import metrics_adapter
import pytest
from listeners import Listeners
from release import Release, get, pods, run, until
from samples import COLOUR, data_url, plain_picture, spoken

MIB = 1 << 20
STORY = "We left the house early in the morning. The road went past a farm and over a small bridge. "


@pytest.fixture(scope="module")
def release():
    run("kubectl", "label", "namespace", "default", "pod-security.kubernetes.io/enforce=restricted")
    # The default limits add up to eight cores, which the node need not have.
    yield Release("defaults.cpuRequest=0.1")
    run("helm", "uninstall", "segue", "--wait")
    until(lambda: not pods())


@pytest.fixture
def listeners(release):
    """They talk from before the test until after it, and lose nothing. No container dies meanwhile."""
    with Listeners(release) as talking:

        def await_a_turn_each():
            before = talking.answered.copy()
            until(lambda: talking.lost or talking.have_all_talked_since(before))

        await_a_turn_each()
        yield talking
        await_a_turn_each()
    print(f"\nanswered: {dict(talking.answered)}, lost: {len(talking.lost)}, reconnected: {talking.reconnections}")
    assert talking.lost == []
    assert {each["restartCount"] for pod in pods() for each in pod["status"]["containerStatuses"]} == {0}


def cgroup(pod, *files):
    """The first of these files that the pod's version of cgroups has."""
    script = f"cd /sys/fs/cgroup; {' || '.join(f'cat {name}' for name in files)}"
    return run("kubectl", "exec", pod["metadata"]["name"], "--", "sh", "-c", script)


def test_it_answers_a_spoken_question_about_a_photo_within_its_limits(release):
    print(run("helm", "test", "segue", "--logs"))
    client = release.client()
    question = {"format": "wav", "data": base64.b64encode(spoken(client, COLOUR, "wav")).decode()}
    content = [
        {"type": "image_url", "image_url": {"url": data_url(plain_picture("red"))}},
        {"type": "input_audio", "input_audio": question},
    ]
    options = {"model": "any", "temperature": 0, "modalities": ["text", "audio"]}
    reply = client.chat.completions.create(messages=[{"role": "user", "content": content}], **options)

    assert "red" in reply.choices[0].message.audio.transcript.lower()
    assert len(reply.choices[0].message.audio.data) > 10_000
    leases = {lease["owner"]: lease["demands"]["host_ram"] for lease in release.status()["ledger"]["owners"]}
    assert len(leases) == 4
    for replica in release.status()["stages"]:
        (pod,) = pods(replica["role"])
        limit = int(cgroup(pod, "memory/memory.limit_in_bytes", "memory.max"))
        print(f"\n{replica['role']}: {replica['execution_plan']['peak_resident_bytes'] // MIB} of {limit // MIB} MiB")
        assert leases[f"{replica['role']}-0"] == limit
        assert pod["status"]["containerStatuses"][0]["restartCount"] == 0


def test_talkers_come_and_go(release, listeners):
    release.upgrade("stages.talker.replicas=3")
    until(lambda: sum(talker["served"] > 0 for talker in release.replicas("talker")) == 3)
    assert len(release.status()["ledger"]["owners"]) == 6

    release.upgrade("stages.talker.replicas=1")
    until(lambda: len(release.replicas("talker")) == 1)
    ledger = release.status()["ledger"]
    assert (len(ledger["owners"]), ledger["quarantined"]) == (4, [])


def test_a_throttled_talker_is_not_taken_for_dead(release, listeners):
    """A fifth of a core, with far more work than that can do."""
    release.upgrade("stages.talker.cpu=0.2")
    with ThreadPoolExecutor() as pool:
        assert all(pool.map(spoken, itertools.repeat(release.client()), [STORY] * 6))

    (talker,), (gateway,) = pods("talker"), pods("gateway")
    periods = dict(line.split() for line in cgroup(talker, "cpu/cpu.stat", "cpu.stat").splitlines())
    print(f"\nthrottled in {periods['nr_throttled']} of {periods['nr_periods']} periods")
    assert int(periods["nr_throttled"]) > int(periods["nr_periods"]) / 2
    assert talker["status"]["containerStatuses"][0]["restartCount"] == 0
    log = run("kubectl", "logs", gateway["metadata"]["name"])
    assert not re.search(rf"{talker['status']['podIP']}:9090: it sent no heartbeat", log)
    release.upgrade("stages.talker.cpu=1")


def test_a_thinkers_pod_is_deleted_while_it_serves(release, listeners):
    release.upgrade("stages.thinker.replicas=2")
    # First with time to drain, and then with none.
    for grace_s in (35, 1):
        until(lambda: [thinker["state"] for thinker in release.replicas("thinker")] == ["ready"] * 2, 900)
        names = {f"{pod['status']['podIP']}:9090": pod["metadata"]["name"] for pod in pods("thinker")}
        address = until(lambda: next((each["address"] for each in release.replicas("thinker") if each["active"]), None))
        run("kubectl", "delete", "pod", names[address], f"--grace-period={grace_s}")
    release.upgrade("stages.thinker.replicas=1")


def test_an_upgrade_changes_the_model_and_the_gateway(release, listeners):
    (old,) = pods("gateway")
    model = "HuggingFaceTB/SmolVLM-256M-Instruct"

    release.upgrade(f"stages.vision.backend.model={model}", f"stages.thinker.backend.model={model}")

    (new,) = pods("gateway")
    assert new["metadata"]["uid"] != old["metadata"]["uid"]
    assert listeners.reconnections == 1
    serving = release.replicas("vision") + release.replicas("thinker")
    assert [each["execution_plan"]["model"] for each in serving if each["state"] == "ready"] == [model] * 2


def test_an_autoscaler_adds_a_talker_under_load_and_then_removes_it(release, listeners, tmp_path):
    sizes, enough = [], threading.Event()

    def size():
        sizes.append(get("deployment", "segue-talker")["spec"]["replicas"])
        return sizes[-1]

    def keep_one_talker_busy():
        client = release.client()
        while not enough.is_set():
            spoken(client, STORY)

    with metrics_adapter.serving(tmp_path), ThreadPoolExecutor() as pool:
        settings = ("enabled=true", "metric=busy", "behavior.scaleDown.stabilizationWindowSeconds=60")
        release.upgrade(*(f"stages.talker.autoscaling.{each}" for each in settings))
        assert size() == 1
        load = pool.submit(keep_one_talker_busy)
        try:
            until(lambda: size() > 1)
            # Long enough for it to think again.
            held_until = time.monotonic() + 120
            until(lambda: size() and time.monotonic() > held_until)
        finally:
            enough.set()
        load.result()
        loaded = len(sizes)
        talkers = release.replicas("talker")
        until(lambda: size() == 1)
        release.upgrade("stages.talker.autoscaling.enabled=false")

    print(f"\ntalkers: {[count for count, _ in itertools.groupby(sizes)]}, busy: {[each['busy'] for each in talkers]}")
    assert sum(talker["served"] > 0 for talker in talkers) > 1
    assert sizes[:loaded] == sorted(sizes[:loaded])
    assert sizes[loaded:] == sorted(sizes[loaded:], reverse=True)
