"""For tests of what must stay private."""

import json

from django.apps import apps

from config.models import ApiToken
from observations.evidence import read_bundle

DUTIES = (
    "Sie führen unsere Werkstatt, planen die Einsätze und beraten unsere Kundschaft. "
    "Sie haben eine abgeschlossene Lehre und arbeiten gerne im Team. Wir bieten faire Löhne."
)


def job_page(title="Werkstattleiterin", head="", **values):
    posting = {"@type": "JobPosting", "title": title, "description": DUTIES} | values
    script = f'<script type="application/ld+json">{json.dumps(posting)}</script>'
    return f"<html><head>{script}{head}</head><body><h1>{title}</h1><p>{DUTIES}</p></body></html>"


class Caller:
    """A client of the API with a token of its own."""

    def __init__(self, client, *scopes):
        self.client = client
        self.token, secret = ApiToken.objects.issue("tests", list(scopes))
        self.headers = {"Authorization": f"Bearer {secret}"}

    def post(self, path, **body):
        return self.client.post(
            f"/api/v1/{path}", body, content_type="application/json", headers=self.headers
        )

    def get(self, path):
        return self.client.get(f"/api/v1/{path.removeprefix('/api/v1/')}", headers=self.headers)

    def delete(self, path):
        return self.client.delete(f"/api/v1/{path}", headers=self.headers)


def places_that_hold(marker, evidence):
    """The names of the tables and the evidence files in which a text occurs."""
    contents = {
        model._meta.label: list(model._base_manager.values_list())
        for model in apps.get_models(include_auto_created=True)
    }
    for file in evidence.rglob("*.zst"):
        contents[file.name] = read_bundle(str(file.relative_to(evidence)))
    return {name for name, content in contents.items() if marker.lower() in str(content).lower()}
