"""Checks a base URL that was given for OpenClaw."""

from urllib.parse import urlsplit

from skills_eval.agents.http import public_address
from skills_eval.agents.openclaw.installation import Installation, dig
from skills_eval.common.http_route import is_local
from skills_eval.model.errors import AgentUnavailable

_USUAL_PORT = 18789


def refuse_other_gateway(base_url: str | None, installation: Installation) -> None:
    """Raises AgentUnavailable if the agent lives in a gateway other than the local one."""
    gateway = installation.config.get("gateway")
    port = (
        installation.variables.get("OPENCLAW_GATEWAY_PORT") or dig(gateway, "port") or _USUAL_PORT
    )
    url = public_address(base_url) if base_url else ""
    elsewhere = url and not (is_local(url) and str(urlsplit(url).port) == str(port))
    if elsewhere or dig(gateway, "mode") == "remote":
        raise AgentUnavailable(
            f"{url or 'The remote gateway'} is not this machine's OpenClaw gateway (port {port}), "
            "and a live agent is never sent tasks. Run this on the gateway's machine, with "
            "--agent openclaw and no base URL."
        )
