"""The two groups that most users need. `jobcache up` keeps their permissions current."""

from django.contrib.auth.models import Group, Permission

from config.apps import SHARED_APPS

VIEWERS, OPERATORS = "Viewers", "Operators"


def install_groups() -> None:
    """Private rows have no permissions, and history refuses changes whoever asks."""
    granted = {
        VIEWERS: Permission.objects.filter(
            content_type__app_label__in=SHARED_APPS, codename__startswith="view_"
        ),
        OPERATORS: Permission.objects.filter(
            content_type__app_label__in=(*SHARED_APPS, "config", "django_q")
        ),
    }
    for name, permissions in granted.items():
        Group.objects.get_or_create(name=name)[0].permissions.set(permissions)
