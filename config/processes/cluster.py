"""A django-q2 cluster that does not stall when one of its processes is killed."""

import logging
import os
import signal
import uuid
from multiprocessing import Event
from typing import Any

from django_q.cluster import Sentinel

logger = logging.getLogger(__name__)


class Cluster(Sentinel):  # type: ignore[misc]
    def reincarnate(self, process: Any) -> None:
        """Whoever waits on one of the cluster's queues holds its lock, and dies with it."""
        was_killed = (process.exitcode or 0) < 0
        was_at_work = process in self.pool and process.timer.value >= 0
        if was_killed and not was_at_work:
            logger.error("A process of the cluster was killed while it waited. Ending the rest.")
            os.killpg(0, signal.SIGKILL)
        super().reincarnate(process)


def run_cluster() -> None:
    Cluster(stop_event=Event(), start_event=Event(), cluster_id=uuid.uuid4())
