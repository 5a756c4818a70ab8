"""The dashboard and the alert rules, evaluated by promtool over the series that a running mesh serves."""

import json
import os
import re
import subprocess
import urllib.request

import openai
import pytest
import yaml
from samples import CAPITAL, ROOT

MONITORING = ROOT / "helm/segue/monitoring"
ALERTS = [rule["alert"] for rule in yaml.safe_load((MONITORING / "alerts.yaml").read_text())["groups"][0]["rules"]]
MINUTES = 20
# How much the series that match grow in a minute. All others stay at zero.
QUICK = {"voice_wait_seconds_(bucket|count)": 60}
TROUBLES = {
    "SegueSlowVoice": {r'voice_wait_seconds_(count|bucket.*le="(5.0|10.0|30.0|120.0|\+Inf)")': 60},
    "SegueStalls": QUICK | {"stall_seconds_sum": 30},
    "SegueRefusals": QUICK | {'refusals_total.*code="full"': 2},
    "SegueFailovers": QUICK | {'failovers_total.*stage="talker"': 1},
}
HEALTHY = QUICK | {"stall_seconds_sum": 3, 'refusals_total.*code="invalid_request"': 100}


@pytest.fixture(scope="module")
def scrape(client):
    messages = [{"role": "user", "content": CAPITAL}]
    list(client.chat.completions.create(model="any", messages=messages, modalities=["text", "audio"], stream=True))
    with pytest.raises(openai.BadRequestError):
        client.chat.completions.create(model="any", messages=messages, temperature=9)
    return urllib.request.urlopen(f"http://{os.environ['SEGUE_HTTP']}/metrics").read().decode()


@pytest.fixture(scope="module")
def series(scrape):
    """With the label that Prometheus adds. A refusal for lack of room is made of one for a bad request."""
    served = [line.rpartition(" ")[0] for line in scrape.splitlines() if not line.startswith("#")]
    full = [name.replace("invalid_request", "full") for name in served if "invalid_request" in name]
    return {name.replace("{", '{job="mesh",') for name in served + full}


def promtool(*arguments, text=None):
    done = subprocess.run(["promtool", *arguments], input=text, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr


def assert_values(folder, series, growth, expected):
    """`expected` goes from an expression to its one value."""

    def values(name):
        return f"0+{next((step for pattern, step in growth.items() if re.search(pattern, name)), 0)}x{MINUTES}"

    test = {
        "interval": "1m",
        "input_series": [{"series": name, "values": values(name)} for name in series],
        "promql_expr_test": [
            {"expr": expression, "eval_time": f"{MINUTES}m", "exp_samples": [{"labels": "{}", "value": value}]}
            for expression, value in expected.items()
        ],
    }
    (folder / "test.yaml").write_text(yaml.dump({"rule_files": [str(MONITORING / "alerts.yaml")], "tests": [test]}))
    promtool("test", "rules", folder / "test.yaml")


def test_the_rules_and_the_metrics_pass_promtools_lint(scrape):
    promtool("check", "rules", MONITORING / "alerts.yaml")
    promtool("check", "metrics", text=scrape)


@pytest.mark.parametrize("firing", [*ALERTS, None])
def test_each_alert_fires_for_its_own_trouble_and_no_other(firing, series, tmp_path):
    fires = 'max(ALERTS{alertname="%s", alertstate="firing"}) or vector(0)'
    expected = {fires % alert: int(alert == firing) for alert in ALERTS}
    assert_values(tmp_path, series, TROUBLES[firing] if firing else HEALTHY, expected)


def test_every_query_of_the_dashboard_has_something_to_draw(series, tmp_path):
    text = (MONITORING / "dashboard.json").read_text().replace("$__rate_interval", "5m")
    panels = json.loads(re.sub(r"\$(job|namespace)", ".*", text))["panels"]
    expected = {}
    for target in (target for panel in panels for target in panel["targets"]):
        expected[f"group(({target['expr']}) >= 0)"] = 1
        metric = re.search(r"segue_\w+", target["expr"])[0]
        for label in re.findall(r"\{\{(\w+)\}\}", target["legendFormat"]):
            assert any(re.match(rf"{metric}\{{.*\b{label}=", name) for name in series), (metric, label)

    assert len(expected) >= len(panels) > 0
    assert_values(tmp_path, series, {"": 1}, expected)
