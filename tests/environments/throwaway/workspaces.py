"""What a throwaway folder holds, how it is restored, and what counts as a change."""

import msgspec

from skills_eval.environments.throwaway.factory import FolderFactory
from skills_eval.inputs.settings.sandbox import SandboxSettings


def write(root, *names, text="text\n"):
    for name in names:
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text)
    return root


def files_in(root):
    return {str(path.relative_to(root)) for path in root.rglob("*") if not path.is_dir()}


def state_of(root):
    return {
        str(path.relative_to(root)): (path.lstat().st_mode, path.is_file() and path.read_bytes())
        for path in root.rglob("*")
    }


def factory_of(workspace, hidden=(), linked=(), **options):
    options = msgspec.convert(options, SandboxSettings)
    return FolderFactory(workspace, options, hidden=hidden, linked=linked)
