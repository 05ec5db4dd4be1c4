from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta
from ipaddress import ip_network

import pytest
from django.db import connection
from django.test import Client

from config.logins import TRIES, UNDER_ATTACK, Login
from config.models import LoginFailure

IN, WRONG, REFUSED = 302, 200, 429
PASSWORD = "a long and right password"


@pytest.fixture(autouse=True)
def user(operator):
    operator.username = "operator"
    operator.set_password(PASSWORD)
    operator.save()


def log_in(address, password="wrong", username="operator", browser=None, **meta):
    form = {"username": username, "password": password}
    return (
        (browser or Client()).post("/admin/login/", form, REMOTE_ADDR=address, **meta).status_code
    )


def test_it_says_once_that_a_login_is_wrong_and_how_to_get_a_password():
    page = Client().post("/admin/login/", {"username": "operator", "password": "wrong"}).text
    assert page.count("errornote") == 1
    assert "jobcache changepassword" in page


def test_it_refuses_even_the_right_password_after_too_many_wrong_ones(clock):
    assert {log_in("203.0.113.1", username=f"user{n}") for n in range(TRIES)} == {WRONG}
    assert log_in("203.0.113.1", PASSWORD) == REFUSED
    assert log_in("203.0.113.2", PASSWORD) == IN

    clock.shift(timedelta(minutes=14))
    assert log_in("203.0.113.1") == REFUSED  # and that does not prolong it
    clock.shift(timedelta(minutes=2))
    assert log_in("203.0.113.1", PASSWORD) == IN
    assert not LoginFailure.objects.exists()


def test_it_throttles_the_page_that_the_console_sends_to(client):
    page = client.get("/sources/")["Location"]
    answers = [client.post(page, {"username": "operator", "password": "x"}) for _ in range(11)]
    assert (answers[-1].status_code, answers[-1]["Retry-After"]) == (REFUSED, "900")
    assert "Try again in 15 minutes" in answers[-1].text


def test_it_gives_each_address_one_try_under_attack_and_still_lets_the_operator_in():
    for n in range(UNDER_ATTACK):
        assert log_in(f"203.0.113.{n}", username=" ｏperator" if n % 2 else "operator") == WRONG
    assert [log_in("198.51.100.1"), log_in("198.51.100.1")] == [WRONG, REFUSED]
    assert log_in("198.51.100.2", PASSWORD) == IN


def test_it_lets_a_known_browser_in_from_an_address_that_is_shut_out(client):
    assert log_in("203.0.113.1", PASSWORD, browser=client) == IN
    client.post("/admin/logout/")
    for _ in range(TRIES):
        log_in("203.0.113.1")

    assert log_in("203.0.113.1", username="another", browser=client) == REFUSED
    assert log_in("203.0.113.1", PASSWORD, browser=client) == IN
    tries = [log_in("203.0.113.1", browser=client) for _ in range(TRIES + 1)]
    assert tries == [WRONG] * TRIES + [REFUSED]


def test_it_counts_an_ipv6_network_as_one_address():
    assert [log_in(f"2001:db8::{n + 1}") for n in range(TRIES + 1)][-2:] == [WRONG, REFUSED]
    assert log_in("2001:db8:0:1::1") == WRONG


def test_it_believes_only_a_trusted_proxy_about_the_address(settings):
    settings.TRUSTED_PROXIES = [ip_network("10.0.0.0/8")]
    for n in range(TRIES):
        log_in("10.0.0.1", HTTP_X_FORWARDED_FOR=f"198.51.100.{n}, 203.0.113.1, 10.0.0.2")

    assert log_in("10.0.0.1", HTTP_X_FORWARDED_FOR="203.0.113.1") == REFUSED
    assert log_in("203.0.113.1", HTTP_X_FORWARDED_FOR="203.0.113.2") == REFUSED
    assert log_in("10.0.0.1", HTTP_X_FORWARDED_FOR="203.0.113.2") == WRONG
    assert log_in("10.0.0.1", HTTP_X_FORWARDED_FOR="unknown") == WRONG


def test_it_keeps_neither_a_name_nor_an_address():
    log_in("203.0.113.1", username="typed-my-password\x00")
    [row] = LoginFailure.objects.values()
    assert "typed" not in str(row)
    assert "203.0" not in str(row)


@pytest.mark.concurrency
@pytest.mark.django_db(transaction=True)
def test_it_gives_guesses_that_come_at_once_no_more_tries():
    def guess(_):
        try:
            return Login("operator", "203.0.113.1").begin()
        finally:
            connection.close()

    with ThreadPoolExecutor(8) as threads:
        assert 0 < sum(threads.map(guess, range(3 * TRIES))) <= TRIES
