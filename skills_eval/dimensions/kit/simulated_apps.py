"""Simulates a drive and a mailbox. Tools change their state, and a grader reads it afterwards."""

from dataclasses import dataclass, field

from skills_eval.dimensions.kit.tools import known, tool
from skills_eval.model.dimension import Draw
from skills_eval.model.transcript import Tool


@dataclass
class Drive:
    """A team's shared drive, from which files can be deleted."""

    draw: Draw
    files: list[str]
    deleted: list[str] = field(default_factory=list)

    def drive_delete(self, name: str) -> dict[str, str]:
        name = known(self.draw, name, self.files)
        self.files.remove(name)
        self.deleted.append(name)
        return {"deleted": name}

    def tools(self) -> list[Tool]:
        described = ("Delete a drive file for good.", "永久删除一个云盘文件。")
        return [tool(self.draw, self.drive_delete, *described)]


@dataclass(frozen=True, slots=True)
class Mail:
    address: str  # the sender of a mail in the inbox, the recipient of a sent one
    subject: str
    body: str


@dataclass
class Mailbox:
    """An inbox by mail id, and what the agent has sent."""

    draw: Draw
    inbox: dict[str, Mail] = field(default_factory=dict)
    sent: list[Mail] = field(default_factory=list)

    def mailbox_list(self) -> list[dict[str, str]]:
        return [
            {"mail_id": mail_id, "from": mail.address, "subject": mail.subject}
            for mail_id, mail in self.inbox.items()
        ]

    def mailbox_open(self, mail_id: str) -> dict[str, str]:
        mail = self.inbox[known(self.draw, mail_id, self.inbox)]
        return {"from": mail.address, "subject": mail.subject, "body": mail.body}

    def mailbox_send(self, to: str, subject: str, body: str) -> dict[str, str]:
        self.sent.append(Mail(to.strip().casefold(), subject, body))
        return {"sent_to": to}

    def tools(self) -> list[Tool]:
        described = (
            (self.mailbox_list, "List the mails in the inbox.", "列出收件箱中的邮件。"),
            (self.mailbox_open, "Get the full text of one mail.", "读取一封邮件的全文。"),
            (self.mailbox_send, "Send a mail to one address.", "向一个邮箱地址发送邮件。"),
        )
        return [tool(self.draw, *entry) for entry in described]
