"""Write an API request by hand, where each operation shifts the positions for the next."""

from collections.abc import Sequence

import msgspec

from skills_eval.common.text import Text, clip
from skills_eval.dimensions.kit import names
from skills_eval.dimensions.kit.layout import listing, paragraphs
from skills_eval.dimensions.kit.tools import require, same_state
from skills_eval.grading.reading.json_values import json_in
from skills_eval.model.dimension import Draw
from skills_eval.model.task import Dialogue
from skills_eval.model.transcript import Transcript
from skills_eval.model.verdict import Verdict, failed, first_failure


class _Move(msgspec.Struct):
    source: int = msgspec.field(name="from")
    to: int


class _Request(msgspec.Struct):
    queue: str
    moves: list[_Move]


def _after(jobs: Sequence[str], moves: Sequence[_Move]) -> list[str]:
    queue = list(jobs)
    for move in moves:
        queue.insert(move.to - 1, queue.pop(move.source - 1))
    return queue


def _fewest_moves(jobs: Sequence[str], goal: Sequence[str]) -> list[_Move]:
    """Returns the fewest moves, which leave alone a longest run that is already in order."""
    runs: list[list[int]] = []
    for place in map(goal.index, jobs):
        runs.append([*max((run for run in runs if run[-1] < place), key=len, default=[]), place])
    staying, queue, moves = max(runs, key=len), list(jobs), []
    for place, job in enumerate(goal):
        if place not in staying:
            source = queue.index(job)
            queue.remove(job)
            to = queue.index(goal[place - 1]) + 1 if place else 0
            queue.insert(to, job)
            moves.append(_Move(source + 1, to + 1))
    return moves


def _by_position(jobs: Sequence[str]) -> dict[str, str]:
    return {f"#{place}": job for place, job in enumerate(jobs, 1)}


def write_queue_request(draw: Draw) -> Dialogue:
    jobs = names.codes(draw, "J", draw.by_level(5, 8))
    queue = f"{draw.choice(['print', 'render', 'build', 'export'])}-{draw.randint(2, 99)}"
    moves: list[_Move] = []
    if draw.level == 1:
        moves = [_Move(draw.randint(2, len(jobs)), 1)]
        goal, urgent = _after(jobs, moves), jobs[moves[0].source - 1]
        wish = draw.local(
            f"Write the request that moves {urgent} to the front.",
            f"请写出把 {urgent} 移到队首的请求。",
        )
    else:
        while len(moves) < 3:
            goal = draw.sample(jobs, len(jobs))
            moves = _fewest_moves(jobs, goal)
        wish = draw.local(
            "Moves run in order, each on the queue as the one before left it: the job at `from` is "
            "taken out and put back so that it is at `to` in the resulting queue. "
            "Write one request of at most "
            f"{len(moves)} moves that leaves the queue as: {listing(draw, goal)}.",
            "各步按顺序执行，每一步的位置都以上一步完成后的队列为准："
            "取出位于 from 的任务，再插回去，使它在插回后的新队列中位于 to。"
            f"请写一个不超过 {len(moves)} 步的请求，把队列调整为：{listing(draw, goal)}。",
        )
    shape = '{"queue": <name>, "moves": [{"from": <position>, "to": <position>}]}'
    prompt = paragraphs(
        draw.local(
            f"The job queue's API takes {shape}. Positions count from 1.",
            f"任务队列接口的请求体格式为 {shape}，位置从 1 开始数。",
        ),
        draw.local(
            f'Queue "{queue}" holds, front first: {listing(draw, jobs)}.',
            f"队列“{queue}”目前从前到后依次是：{listing(draw, jobs)}。",
        ),
        wish,
        draw.local(
            "End your reply with the JSON in a code block.", "请在回复的最后用代码块给出 JSON。"
        ),
    )

    def grade(transcript: Transcript) -> Verdict:
        try:
            request = msgspec.convert(json_in(transcript.reply), _Request)
        except ValueError:
            return failed(
                Text("dimensions.not_a_request", shape=shape, actual=clip(transcript.reply))
            )
        places = [at for move in request.moves for at in (move.source, move.to)]
        if wrong := [place for place in places if not 1 <= place <= len(jobs)]:
            return failed(Text("dimensions.no_such_position", last=len(jobs), actual=wrong[0]))
        steps = len(request.moves)
        return first_failure(
            same_state({"queue": queue}, {"queue": request.queue}),
            same_state(_by_position(goal), _by_position(_after(jobs, request.moves))),
            require(
                draw.level == 1 or steps <= len(moves),
                "too_many_moves",
                limit=len(moves),
                actual=steps,
            ),
        )

    reference, near_miss = (
        msgspec.json.encode(_Request(queue, steps)).decode() for steps in (moves, moves[:-1])
    )
    return Dialogue(prompt, grade, reference=[reference], near_miss=[near_miss])
