import factory
from django.contrib.auth.models import User

from scraping.fake.payloads import FakeJob

BOARD = "https://job-boards.greenhouse.io/acme"
GERMAN = "<p>Wir suchen eine zuverlässige Person, die unser Team in der Werkstatt verstärkt.</p>"
FRENCH = "<p>Nous cherchons une personne fiable pour renforcer notre équipe dans l'atelier.</p>"


class FakeJobFactory(factory.Factory):
    class Meta:
        model = FakeJob

    id = factory.Sequence(lambda n: 5000 + n)
    title = factory.LazyAttribute(lambda job: f"Stelle {job.id}")
    text = GERMAN


class UserFactory(factory.django.DjangoModelFactory):
    class Meta:
        model = User

    username = factory.Sequence(lambda n: f"user{n}")
    password = factory.django.Password("password")


def jobs(count, **values):
    return FakeJobFactory.build_batch(count, **values)
