from observations.models import Upkeep
from sources.transactions import retried


def upkeep() -> Upkeep:
    """The one row. Once it exists, asking for it takes no lock."""
    return Upkeep.objects.first() or retried(Upkeep.objects.get_or_create)(pk=1)[0]
