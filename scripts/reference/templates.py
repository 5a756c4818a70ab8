"""Prints, as JSON, what Jinja2 makes of some conversations with each chat template in a folder."""

import datetime
import json
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NoReturn

import jinja2
from jinja2.sandbox import SandboxedEnvironment

TODAY = datetime.date(2025, 3, 9)
SCHEMA = {"type": "object", "properties": {"city": {"type": "string", "description": "Where"}}, "required": ["city"]}
ARGUMENTS = {"city": "Ås", "days": 1, "hot": True, "hours": [1.5, "it's"], "units": {"wind": None}}
CALLS = [
    {"type": "function", "id": "abcdefghi", "function": {"name": "weather", "arguments": arguments}}
    for arguments in (ARGUMENTS, {})
]
CONVERSATIONS: dict[str, dict[str, Any]] = {
    "chat": {
        "messages": [
            {"role": "system", "content": "Be brief."},
            {"role": "user", "content": " {{ 1 + 1 }}\n"},
            {"role": "assistant", "content": "<think>\nHm.\n</think>\n\nTwo."},
            {"role": "user", "content": "Why?"},
        ]
    },
    "picture": {
        "messages": [{"role": "user", "content": [{"type": "image"}, {"type": "text", "text": "What is it?"}]}],
        "enable_thinking": True,
    },
    "tools": {
        "tools": [{"type": "function", "function": {"name": "weather", "description": "Looks.", "parameters": SCHEMA}}],
        "messages": [
            {"role": "user", "content": "Rain?"},
            {"role": "assistant", "content": "", "tool_calls": CALLS},
            *({"role": "tool", "content": result, "tool_call_id": "abcdefghi"} for result in ("Yes.", "No.")),
        ],
    },
}
COMMON = {"add_generation_prompt": True, "enable_thinking": False, "bos_token": "<s>", "eos_token": "</s>"}


def refuse(reason: str) -> NoReturn:
    raise jinja2.TemplateError(reason)


def cases(folder: Path) -> Iterator[dict[str, Any]]:
    """Those that a template refuses, or fails on, are left out."""
    jinja = SandboxedEnvironment(trim_blocks=True, lstrip_blocks=True, extensions=["jinja2.ext.loopcontrols"])
    jinja.filters["tojson"] = lambda value, **options: json.dumps(value, **{"ensure_ascii": False, **options})
    # Jinja2 would escape, as HTML, whatever is added to a safe string. No model was meant to read that.
    jinja.filters["safe"] = str
    jinja.globals |= {"raise_exception": refuse, "strftime_now": TODAY.strftime}
    for file in sorted(folder.glob("*.jinja")):
        for name, conversation in CONVERSATIONS.items():
            variables = json.dumps(COMMON | conversation)
            try:
                prompt = jinja.from_string(file.read_text()).render(json.loads(variables))
            except (jinja2.TemplateError, TypeError):
                continue
            yield {"file": file.name, "name": name, "variables": json.loads(variables), "prompt": prompt}


if __name__ == "__main__":
    print(json.dumps(list(cases(Path(sys.argv[1])))))
