from typing import Any

from django.contrib.auth.models import User

from sources.models import JobSource, OperatorAction

Actor = User | str
COMMAND_LINE = "command line"


def record(by: Actor, action: str, subject: object, **detail: Any) -> None:
    source = subject if isinstance(subject, JobSource) else None
    OperatorAction.objects.create(
        user=by if isinstance(by, User) else None,
        actor=str(by),
        action=action,
        source=source,
        subject=source.url if source else str(subject),
        detail=detail,
    )
