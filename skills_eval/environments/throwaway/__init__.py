"""Throwaway folders: a fresh copy of a workspace for each trial, in which programs run confined.

A run makes one factory for each variant, on one `Stock` of copies, and a folder for each dialogue:

    with FolderFactory(workspace, settings.sandbox, hidden=suite_files) as factory:
        factory.check(files)  # raises InputError, before any call
        files = {"notes.txt": "text", "data": Path("fixtures/data")}  # "." is the folder itself
        with (
            agent.folder_place() as place,
            factory.folder(files, at=place, bookkeeping=agent.bookkeeping) as folder,
        ):
            outcome = folder.run(["codex", "exec"], stdin=b"...", timeout=600, ports=[proxy_port])
            changes = folder.changes()

`model/folder.py` documents a folder's methods. A program can read the system, our Python and the
folders on PATH with the `lib` beside them; pass any other install folder as `readable`.

An agent that keeps a gateway running has a sandbox of its own. A gateway serves one trial at a
time, and `folder_place` reserves the one workspace that it may write:

    with temporary_root() as root, ProgramSandbox(settings.sandbox, workspace) as sandbox:
        place = root / "workspace"
        command = sandbox.command(
            ["openclaw", "gateway", "run"], cwd=root / "home", home=root / "home",
            tmp=root / "tmp", env={...}, readable=[install], writable=[place],
            ports=[proxy_port], listen=[gateway_port],
        )  # these folders must exist
        gateway = sandbox.start(command)  # has .running, .output(), .wait() and .close()
        with gateway.ending_processes_in(place) as trial:  # around each trial
            ...  # `trial.limit` names a limit that its commands passed

Before the first trial, `programs.self_test.self_test(factory.sandbox)` must return nothing. For an
agent without tools there are `tools.lent_tools(folder, timeout)` and `prompt.workspace_prompt`.

`FolderFactory` is in `throwaway.factory`, `temporary_root` in `throwaway.cleanup`, and
`ProgramSandbox` in `environments.programs.sandbox`.
"""
