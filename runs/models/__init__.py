from runs.models.devices import LEASE_TIME, Device, Run, Session, Verification
from runs.models.nodes import Node
from runs.models.operating import Alert, Control, Incident, Outage
from runs.models.private import Contribution, Import
from runs.models.queue import Lease, Priority, RateKey, Replay, ScrapeEvent, Task
from runs.models.statistics import DayTotal, Rollup, Trend

__all__ = [
    "LEASE_TIME",
    "Alert",
    "Contribution",
    "Control",
    "DayTotal",
    "Device",
    "Import",
    "Incident",
    "Lease",
    "Node",
    "Outage",
    "Priority",
    "RateKey",
    "Replay",
    "Rollup",
    "Run",
    "ScrapeEvent",
    "Session",
    "Task",
    "Trend",
    "Verification",
]
