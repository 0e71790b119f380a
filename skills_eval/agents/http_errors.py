"""Decides from an endpoint's error whether to retry, to reject one request or to stop the run."""

from skills_eval.agents.provider_errors import ProviderError
from skills_eval.agents.retries import TransientError
from skills_eval.model.errors import AgentUnavailable, RequestRejected


class Rejected(RequestRejected):
    """The endpoint understood the request and will not serve it, so a retry is of no use."""

    def __init__(self, status: int, body: str) -> None:
        self.status, self.body = status, body
        self.error = ProviderError(status, body)
        super().__init__(str(self.error))


class AccessDenied(AgentUnavailable):
    """A 403 or 404. It stops the run, unless the caller finds that other requests are served."""

    def __init__(self, message: str, error: ProviderError) -> None:
        super().__init__(message)
        self.error = error


def classify(error: ProviderError, address: str, key_remedy: str) -> Exception:
    """Returns what an error means for the call: a retry, a rejection or the end of the run."""
    status = error.status
    if error.is_policy:
        return Rejected(*error.answer)
    if status in (200, 408, 409, 425, 429) or status >= 500:
        return TransientError(str(error), status == 429, error.retry_after)
    if status == 402:
        return AgentUnavailable(f"The quota at {address} is used up ({error}). Top it up.")
    if status in (401, 403):
        message = f"{address} refused the key ({error}). {key_remedy}"
    elif status in (404, 405) or status < 400:
        message = (
            f"{address} does not serve this ({error}). Check the model's name and the "
            "URL. A model's base URL usually ends in /v1."
        )
    else:
        return Rejected(*error.answer)
    return AccessDenied(message, error) if status in (403, 404) else AgentUnavailable(message)
