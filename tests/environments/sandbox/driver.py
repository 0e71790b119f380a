"""Runs scripts in a sandbox for the tests, one request a line, as whichever user started it."""

import json
import os
import sys
from pathlib import Path

import msgspec

from skills_eval.common.text import render
from skills_eval.environments.sandbox import box, linux
from skills_eval.environments.sandbox.commands import run_command
from skills_eval.environments.sandbox.launch import Unconfined
from skills_eval.inputs.settings.sandbox import SandboxSettings
from skills_eval.model.task import CommandTask

strongest = box.strongest_confinement
confinements = {"": strongest, "none": Unconfined, "old": lambda: linux.Landlock(2)}

for line in sys.stdin:
    request = json.loads(line)
    os.environ.update(request["env"])
    box.strongest_confinement = confinements[request["kernel"]]
    task = CommandTask(id="t", digest="", dimensions={}, command="python3 scripts/t.py")
    settings = msgspec.convert(request["settings"], SandboxSettings)
    with box.Sandbox(Path(request["workspace"]), settings) as sandbox:
        verdict, outcome = run_command(task, sandbox, request["timeout"])
    result = {"status": verdict.status, "reason": render(verdict.reason, "en"), "uid": os.getuid()}
    print(json.dumps(result | (msgspec.to_builtins(outcome) or {})), flush=True)
