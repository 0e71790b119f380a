"""The one list of files that hold keys. Scripts cannot read them, and copies leave them out."""

import os
import re
from fnmatch import translate

# Names of files or folders, at any depth and in any case.
KEY_NAMES = """
    .env* *.env .dev.vars *.pem *.key *.p8 *.p12 *.pfx *.ppk *.jks *.keystore *.kdbx *.keytab
    *.ovpn *.tfstate *.tfstate.* *.tfvars id_rsa* id_dsa* id_ecdsa* id_ed25519*
    .ssh .gnupg .aws .azure .kube .docker .password-store .secrets .secrets.* .credentials*
    .npmrc .yarnrc.yml .pypirc .netrc _netrc .pgpass .my.cnf .s3cfg .boto .htpasswd .vault-token
    .git-credentials .gitconfig .dockercfg .terraformrc .claude.json .*_history
    kubeconfig rclone.conf openclaw.json* clawdbot.json* auth.json auth-profiles.json* oauth.json
    credentials credentials.* *[-_.]credentials.* secrets secrets.* *[-_.]secrets.* secret.*
    client_secret* service[-_]account*.json token.json token.txt token.pickle .token
    api[-_]key.* api[-_]keys.* apikey.* cookies.txt cookies.json
"""
_KEY_NAME = re.compile("|".join(map(translate, KEY_NAMES.split())), re.IGNORECASE)
# Remote addresses in a repository's or a submodule's settings may hold a token.
_KEY_PATH = re.compile(r"/\.git/(?:modules/.+/)?config$|/\.config/(?:gh|gcloud)$")
_CODE = (".py", ".pyi", ".js", ".mjs", ".cjs", ".ts", ".sh", ".go", ".rs", ".rb")
_PACKAGE_FOLDERS = ("/node_modules/", "/site-packages/")


def is_key_file(path: str | os.PathLike[str]) -> bool:
    """Returns whether a file or folder is, by its name, one that holds keys.

    Source code such as `credentials.py`, and what installed packages ship, such as certifi's
    `cacert.pem`, are not: programs would break without them.
    """
    path = f"/{os.fspath(path)}"
    name = path.rpartition("/")[2].lower()
    if name.startswith(".env") or name.endswith(".env"):
        return True
    if not _KEY_NAME.match(name):
        return bool(_KEY_PATH.search(path))
    return not name.endswith(_CODE) and not any(folder in path for folder in _PACKAGE_FOLDERS)
