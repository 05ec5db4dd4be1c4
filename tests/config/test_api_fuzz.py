"""Schemathesis against every route of the OpenAPI document."""

import json
import os

import pytest
import schemathesis
from django.core.signals import request_finished, request_started
from django.core.wsgi import get_wsgi_application
from django.db import close_old_connections
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st
from schemathesis import GenerationMode
from schemathesis.checks import not_a_server_error
from schemathesis.specs.openapi.checks import response_schema_conformance, status_code_conformance

from config.api import api
from config.models import ApiToken, Scope
from tests.support.factories import BOARD, jobs

SCHEMA = schemathesis.openapi.from_dict(json.loads(json.dumps(api.get_openapi_schema())))
OPERATIONS = [found.ok() for found in SCHEMA.get_all_operations()]
CHECKS = [not_a_server_error, status_code_conformance, response_schema_conformance]
FETCHING = ("imports", "resumes")
EXAMPLES = int(os.environ.get("TEST_FUZZ_EXAMPLES", 8))


@pytest.fixture
def application(jobcache, internet, monkeypatch):
    internet.boards[BOARD] = jobs(2, title="Köchin 80%")
    jobcache.read(BOARD)
    monkeypatch.setattr(
        "runs.api.imports._wait_for", lambda found, seconds: None
    )  # no worker is running
    for signal in (request_started, request_finished):  # as Django's own test client does
        signal.disconnect(close_old_connections)
    yield get_wsgi_application()
    for signal in (request_started, request_finished):
        signal.connect(close_old_connections)


@pytest.mark.parametrize("operation", OPERATIONS, ids=lambda operation: operation.label)
def test_it_answers_any_request_as_documented(application, jobcache, operation):
    _, secret = ApiToken.objects.issue("fuzz", Scope.values)
    known, modes = jobcache.ads()[0], list(GenerationMode)
    cases = st.one_of([operation.as_strategy(generation_mode=mode) for mode in modes])

    @settings(
        max_examples=EXAMPLES, suppress_health_check=list(HealthCheck), phases=[Phase.generate]
    )
    @given(cases, st.booleans())
    def check(case, names_a_known_ad):
        if names_a_known_ad:
            case.path_parameters = {n: known.get(n, v) for n, v in case.path_parameters.items()}
        headers = {"Authorization": f"Bearer {secret}"}
        response = case.call(app=application, headers=headers)
        # An import or a résumé whose site does not answer is a documented 503.
        is_site_down = response.status_code == 503 and case.path.endswith(FETCHING)
        case.validate_response(response, checks=CHECKS[is_site_down:])

    check()
