from collections.abc import Iterable
from typing import Any

from django.contrib.auth.models import User

from sources.models import JobSource, OperatorAction

Actor = User | str
COMMAND_LINE = "command line"


def record(by: Actor, action: str, subject: object, **detail: Any) -> None:
    _action(by, action, subject, detail).save()


def record_each(by: Actor, action: str, subjects: Iterable[object]) -> None:
    actions = [_action(by, action, subject, {}) for subject in subjects]
    OperatorAction.objects.bulk_create(actions, batch_size=500)


def _action(by: Actor, action: str, subject: object, detail: dict[str, Any]) -> OperatorAction:
    source = subject if isinstance(subject, JobSource) else None
    return OperatorAction(
        user=by if isinstance(by, User) else None,
        actor=str(by),
        action=action,
        source=source,
        subject=source.url if source else str(subject),
        detail=detail,
    )
