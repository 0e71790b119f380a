"""How an evaluation tells its caller what is going on."""

from skills_eval.model.run import TaskResult


class Listener:
    """This one stays silent; the command's draws a progress bar."""

    def note(self, message: str) -> None:
        pass

    def begin(self, trials: int, done: int) -> None:
        pass

    def finished(self, result: TaskResult, variant: str) -> None:
        """`variant` is the name of the trial's variant, unless that is the run's own agent."""

    def end(self) -> None:
        pass
