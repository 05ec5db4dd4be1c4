"""Django's sessions in the database, whose transaction is retried like any other."""

from django.contrib.sessions.backends import db
from django.contrib.sessions.backends.base import UpdateError
from django.db import DatabaseError

from sources.transactions import NOT_SERIALISABLE, again


class SessionStore(db.SessionStore):
    def save(self, must_create: bool = False) -> None:
        again(lambda: self._save(must_create), NOT_SERIALISABLE)

    def _save(self, must_create: bool) -> None:
        try:
            super().save(must_create)
        except UpdateError as error:
            # Django takes any failure for a session that was ended meanwhile.
            if isinstance(cause := error.__context__, DatabaseError) and cause.__cause__:
                raise cause from cause.__cause__
            raise
