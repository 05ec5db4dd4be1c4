from scraping import adapters
from sources.models import Adapter, Family


def mirror_registry() -> None:
    """Make the Family and Adapter rows say what the code says. Writes only what differs."""
    columns = ("family", "family__label", "family__needs_permission", "version", "module")
    stored = set(Adapter.objects.values_list(*columns))
    for name, adapter in adapters.registry().items():
        module = type(adapter).__module__
        if (name, adapter.label, adapter.needs_permission, adapter.version, module) not in stored:
            family, _ = Family.objects.update_or_create(
                name=name,
                defaults={"label": adapter.label, "needs_permission": adapter.needs_permission},
            )
            Adapter.objects.update_or_create(
                family=family, defaults={"version": adapter.version, "module": module}
            )
