from django.conf import settings
from django.utils.module_loading import import_string

from scraping.fetch.providers import Options, Providers


def open_providers() -> Providers:
    """The real ones or the fakes, as PROVIDERS says."""
    options = Options(executors=settings.EXECUTORS, **settings.FETCH_OPTIONS)
    providers: Providers = import_string(settings.PROVIDERS)(options)
    return providers
