from django.apps import AppConfig

SHARED_APPS = ("runs", "observations", "sources", "scraping")  # a viewer may see their tables
OUR_APPS = ("config", *SHARED_APPS)


class AccessConfig(AppConfig):
    name = "config"
    verbose_name = "Access"
