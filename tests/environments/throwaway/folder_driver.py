"""Runs shell lines in throwaway folders for the tests, as whichever user started it."""

import errno
import json
import os
import sys
from pathlib import Path

import msgspec
import seccompy

from skills_eval.environments.programs.self_test import self_test
from skills_eval.environments.sandbox import linux
from skills_eval.environments.throwaway.factory import FolderFactory
from skills_eval.inputs.settings.sandbox import SandboxSettings

NEW_USER_NAMESPACE = 0x10000000

if "no user namespaces" in sys.argv:  # as in Docker
    rules = seccompy.Filter()
    for name in ("unshare", "setns", "pidfd_getfd"):
        rules.errno(name, errno.EPERM)
    rules.errno("clone3", errno.ENOSYS)
    new_user = (0, seccompy.CmpOp.MASKED_EQ, NEW_USER_NAMESPACE, NEW_USER_NAMESPACE)
    rules.errno("clone", errno.EPERM, args=[new_user])
    rules.load()
if "old kernel" in sys.argv:
    linux.landlock_abi = lambda: 2

factories = {}
for line in sys.stdin:
    request = json.loads(line)
    os.environ["HOME"] = request["home"]
    if (key := json.dumps(request["settings"])) not in factories:
        settings = msgspec.convert(request["settings"], SandboxSettings)
        factories[key] = FolderFactory(Path(request["home"], "workspace"), settings)
    factory = factories[key]
    with factory.folder() as other, factory.folder() as folder:
        env = {"OTHER_TRIAL": str(other.path), "DRIVER": str(os.getpid())}
        argv = ["bash", "-c", request["line"]]
        outcome = folder.run(argv, timeout=request["timeout"], ports=request["ports"], env=env)
        result = msgspec.to_builtins(outcome) | {
            "denials": " ".join(map(repr, folder.note_denials(outcome, argv))),
            "changes": {change.path: change.change for change in folder.changes()},
            "self_test": list(map(repr, self_test(factory.sandbox)))
            if not request["line"]
            else None,
        }
    print(json.dumps(result), flush=True)
for factory in factories.values():
    factory.close()
