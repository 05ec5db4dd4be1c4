from django.conf import settings
from django.utils.module_loading import import_string

from scraping.fetch.providers import Options, Providers


def open_providers() -> Providers:
    """The real ones or the fakes, as PROVIDERS says."""
    providers: Providers = import_string(settings.PROVIDERS)(Options(**settings.FETCH_OPTIONS))
    return providers
