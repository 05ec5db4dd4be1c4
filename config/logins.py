"""Slow the guessing of passwords down, on all hosts, without locking the real user out."""

import secrets
from dataclasses import dataclass
from datetime import timedelta
from ipaddress import ip_network
from unicodedata import normalize

from django.db.models import QuerySet
from django.utils import timezone
from django.utils.crypto import salted_hmac

from config.models import LoginFailure
from config.proxies import parsed_address
from sources.transactions import retried

WINDOW = timedelta(minutes=15)
TRIES = 10  # for each address, and for each browser in which the user has logged in before
# Once a name has failed this often, an address has one try at it. None is ever left with no try.
UNDER_ATTACK = 30


@dataclass(frozen=True)
class Login:
    username: str
    address: str
    browser_pass: str = ""  # from an earlier login

    @property
    def user(self) -> str:
        """Hashed, since people type their password into the wrong field."""
        return _hashed(normalize("NFKC", self.username.strip()))

    @property
    def is_known(self) -> bool:
        return self.browser_pass.startswith(f"{self.user}.")

    @property
    def origin(self) -> str:
        if self.is_known:
            return _hashed(self.browser_pass)
        address = parsed_address(self.address)
        if address and address.version == 6:  # one subscriber has a whole network
            return _hashed(str(ip_network((address.packed, 64), strict=False)))
        return _hashed(str(address))

    def new_pass(self) -> str:
        return f"{self.user}.{secrets.token_urlsafe(16)}"

    def begin(self) -> bool:
        """Whether the password may be checked. It counts as a failure until `succeed`."""
        if self._is_over(spare=0):
            return False
        _forget(at__lte=timezone.now() - WINDOW)
        # Written before it is counted, so that guesses which are sent at once see each other.
        attempt = LoginFailure.objects.create(user=self.user, origin=self.origin)
        if is_refused := self._is_over(spare=1):
            _forget(pk=attempt.pk)
        return not is_refused

    def succeed(self) -> None:
        _forget(user=self.user, origin=self.origin)

    def _is_over(self, spare: int) -> bool:
        mine = _recent().filter(origin=self.origin)
        if mine.count() - spare >= TRIES:
            return True
        if self.is_known or mine.filter(user=self.user).count() <= spare:
            return False
        return _recent().filter(user=self.user).count() - spare >= UNDER_ATTACK


@retried
def _forget(**which: object) -> None:
    LoginFailure.objects.filter(**which).delete()


def _recent() -> QuerySet[LoginFailure]:
    return LoginFailure.objects.filter(at__gt=timezone.now() - WINDOW)


def _hashed(text: str) -> str:
    return salted_hmac("login", text.encode(errors="replace"), algorithm="sha256").hexdigest()[:32]
