from django.apps import AppConfig


class AccessConfig(AppConfig):
    name = "config"
    verbose_name = "Access"
