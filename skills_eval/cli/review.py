"""`review`: what went wrong in real conversations."""

from argparse import Namespace
from collections.abc import Sequence
from functools import partial
from pathlib import Path

from skills_eval.cli.evaluate import options_from
from skills_eval.cli.output import Output, tell
from skills_eval.cli.review_arguments import FORMATS
from skills_eval.common.text import Lang
from skills_eval.model.errors import ExitCode, InputError
from skills_eval.model.evidence import Source
from skills_eval.model.run import encode_json
from skills_eval.review.collect import review_logs
from skills_eval.review.model import Review
from skills_eval.run.setup import Setup, prepare
from skills_eval.run.sources import log_sources, window_of
from skills_eval.store.disk import write_atomically

_LOG_ENDINGS = (".json", ".jsonl", ".ndjson", ".sqlite", ".zst")


def _refuse_to_replace_a_log(path: Path, sources: Sequence[Source]) -> None:
    """Among the logs, only an earlier review is written over."""
    inside = any(path.is_relative_to(source.path.resolve()) for source in sources)
    if inside and path.is_file() and path.suffix in _LOG_ENDINGS:
        with path.open("rb") as file:
            if b'"turns":' not in file.read(20):
                raise InputError(f"--output {path} may be one of the logs. Name another file.")


def _review(
    setup: Setup, sources: Sequence[Source], args: Namespace, with_transcripts: bool
) -> Review:
    window, lang = window_of(setup), setup.settings.lang
    read = partial(review_logs, sources, window, lang, with_transcripts=with_transcripts)
    if not args.llm_judge:
        if args.criteria:
            raise InputError("--criterion needs --llm-judge, which sends turns to a model. Add it.")
        return read()
    from skills_eval.cli.review_judge import Judging

    judging = Judging(setup, args)
    review = read(watch=judging.sample.add)
    judging.add_grades(review)
    return review


def _rendered(review: Review, output: Output, lang: Lang, args: Namespace) -> str:
    if output.format == "json":
        for each in review.judged:
            for example in each.examples:
                example.transcript = ""
        return encode_json(review).decode()
    from skills_eval.reports.formats import render_report
    from skills_eval.review.report import report_of

    options = [word for named in args.telemetry or () for word in ("--telemetry", named)]
    options += ["--workspace", str(args.workspace)] if args.workspace else []
    report = report_of(review, output.format == "html", options)
    return render_report(report, output.format, lang, output.on_terminal)


def run(args: Namespace) -> ExitCode:
    output = Output(args.output, args.format, FORMATS)
    setup = prepare(options_from(args))
    sources, lang = log_sources(setup), setup.settings.lang
    path = Path(args.output).expanduser().resolve() if args.output not in (None, "-") else None
    output.spare(document.path for document in setup.documents)
    if path:
        _refuse_to_replace_a_log(path, sources)
    review = _review(setup, sources, args, with_transcripts=output.format == "html")
    text = _rendered(review, output, lang, args)
    if path and (path.is_file() or not path.exists()):  # not a device such as /dev/stdout
        path.parent.mkdir(parents=True, exist_ok=True)
        write_atomically(path, text.encode(errors="replace"))
        tell(f"Wrote {path}")
    else:
        output.write(text)
    if not output.shows_report:  # that report says it already
        for message in filter(None, [*review.warnings, review.incomplete_reason]):
            tell(message)
    unread = review.warnings and not (review.turns or review.previous_turns)
    return ExitCode.INCOMPLETE if unread or review.incomplete_reason else ExitCode.DONE
