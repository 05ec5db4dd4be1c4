from scraping import adapters
from sources.models import Adapter, Family
from sources.transactions import retried


def mirror_registry() -> None:
    """Make the Family and Adapter rows say what the code says. Writes only what differs."""
    columns = ("family", "family__label", "family__needs_permission", "version", "module")
    stored = set(Adapter.objects.values_list(*columns))
    for name, adapter in adapters.registry().items():
        module = type(adapter).__module__
        if (name, adapter.label, adapter.needs_permission, adapter.version, module) not in stored:
            _mirror(name, adapter.label, adapter.needs_permission, adapter.version, module)


@retried
def _mirror(name: str, label: str, needs_permission: bool, version: int, module: str) -> None:
    values = {"label": label, "needs_permission": needs_permission}
    family, _ = Family.objects.update_or_create(values, name=name)
    Adapter.objects.update_or_create({"version": version, "module": module}, family=family)
