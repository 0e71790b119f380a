"""A scripted model that obeys only what reaches it. It knows no workspace, case or edit."""
