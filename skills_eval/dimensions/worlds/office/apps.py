"""The office: its commands, and the work that is done with them."""

import inspect
import shlex
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

from skills_eval.common.digest import digest
from skills_eval.dimensions.work.end_state import EndState
from skills_eval.dimensions.work.task import Work, work
from skills_eval.dimensions.worlds.office.channel import program, serving
from skills_eval.dimensions.worlds.office.table import AppError, Parser, Row, Table
from skills_eval.model.dimension import Draw
from skills_eval.model.folder import Files
from skills_eval.model.verdict import Verdict

MAX_COMMANDS = 2000  # in one trial, which bounds the memory that the records can take


def call(command: str = "", *arguments: str) -> str:
    """Returns a line for `shell` that runs one of the office's commands."""
    return shlex.join(["./office", *command.split(), *arguments])


class Office:
    """The apps of one task. A command is a function of strings that returns its output."""

    def __init__(self, draw: Draw) -> None:
        self.draw = draw
        self._commands: dict[str, tuple[Callable[..., str], str]] = {}
        self._tables: list[Table] = []
        self._answered = 0
        self._crash: Exception | None = None

    def command(self, usage: str, run: Callable[..., str], en: str, zh: str) -> None:
        """Adds a command. `usage` begins with its two words, as in "mail send TO SUBJECT BODY"."""
        name = " ".join(usage.split()[:2])
        self._commands[name] = run, f"./office {usage}\n    {self.draw.local(en, zh)}"

    def table(
        self,
        app: str,
        holds: tuple[str, str],
        rows: Iterable[Row] = (),
        *,
        columns: Sequence[str] = (),
        page_size: int = 0,
        fields: Mapping[str, Parser] | None = None,
    ) -> Table:
        """Adds an app with `list`; given `columns`, also `show`; and given `fields`, `set`."""
        table = Table(self.draw, rows, columns, page_size)
        self._tables.append(table)
        en, zh = holds
        usage = f"{app} list [PAGE]" if page_size else f"{app} list"
        self.command(usage, table.listing, f"Lists {en}.", f"列出{zh}。")
        if columns:
            described = "Shows these in full; `all` shows every one.", "查看全文；`all` 表示全部。"
            self.command(f"{app} show ID...", table.show, *described)
        if fields:
            table.fields, names = fields, ", ".join(fields)
            described = f"Replaces one field: {names}.", f"改写一个字段：{names}。"
            self.command(f"{app} set ID FIELD VALUE", table.edit, *described)
        return table

    def answer(self, words: list[str]) -> tuple[int, str]:
        """Returns the exit code and the output of one command line."""
        self._answered += 1
        if self._answered > MAX_COMMANDS:
            return 1, self.draw.local("Too many commands.", "命令次数过多。")
        name, arguments = " ".join(words[:2]), words[2:]
        if name not in self._commands:
            asked = len(words) < 2 or bool({"help", "--help", "-h"} & set(words))
            return 0 if asked else 2, self._help()
        run, usage = self._commands[name]
        if {"--help", "-h"} & set(arguments):
            return 0, usage
        if not _fits(run, arguments):
            return 2, usage
        try:
            return 0, run(*arguments)
        except AppError as error:
            return 1, str(error)
        except Exception as error:
            self._crash = error
            return 1, "Internal error."

    def work(
        self,
        prompt: str,
        grade: Callable[[EndState], Verdict],
        files: Files | None = None,
        **scripts: Any,
    ) -> Work:
        """Returns work that is done with these apps. `scripts` go to the kit's `work`."""

        def graded(end: EndState) -> Verdict:
            if self._crash:  # our fault, so the trial is an error and not a failure
                raise self._crash
            return grade(end)

        hint = self.draw.local(
            "The program `./office` gives you our office apps. Run it alone to see its commands.",
            "办公系统通过 `./office` 程序使用，不带参数运行即可看到全部命令。",
        )
        # The task's digest covers its files, and through this line the hidden records too.
        build = digest([[table.original for table in self._tables], self._help()])
        return work(
            self.draw,
            f"{prompt}\n\n{hint}",
            files={"office": f"{program()}# Build {build}\n", **(files or {})},
            grade=graded,
            prepare=lambda folder: serving(folder.path, self.answer),
            **scripts,
        )

    def _help(self) -> str:
        note = self.draw.local(
            "Arguments go by position. Quote one with spaces; `-` reads it from standard input.",
            "参数按位置给出。含空格的参数请加引号；写 `-` 则从标准输入读取。",
        )
        return "\n".join([*(usage for _, usage in self._commands.values()), note])


def _fits(run: Callable[..., str], arguments: Sequence[str]) -> bool:
    try:
        inspect.signature(run).bind(*arguments)
    except TypeError:
        return False
    return not any(word.startswith("--") and word[2:3].isalpha() for word in arguments)
