"""Run by the wheel's own Python, away from the checkout: are its templates and data all there?"""

import os

import django

os.environ["DJANGO_SETTINGS_MODULE"] = "config.settings"
django.setup()

from django.contrib.auth.models import User  # noqa: E402
from django.core.management import call_command  # noqa: E402
from django.test import Client  # noqa: E402

from scraping.fake import DEMO_SOURCES  # noqa: E402

call_command("add", *DEMO_SOURCES)
call_command("run")
client = Client(headers={"host": "localhost"})
client.force_login(User.objects.create_superuser("operator"))
assert b"gletscherwerk" in client.get("/sources/").content.lower()
for path in ("/admin/", "/api/v1/docs", "/static/jobcache/console.css"):
    assert client.get(path).status_code == 200, path
