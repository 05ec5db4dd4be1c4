"""Rebuild the tables as they were when a backup was made, from the migrations that it names."""

from django.apps.registry import Apps
from django.db import connection
from django.db.migrations.executor import MigrationExecutor
from django.db.migrations.loader import MigrationLoader
from django.db.migrations.recorder import MigrationRecorder

from config.backup import tables
from config.backup.archive import BackupError, Manifest


def check_migrations(manifest: Manifest) -> None:
    shipped = MigrationLoader(None).disk_migrations
    known = {*shipped, *(key for migration in shipped.values() for key in migration.replaces)}
    if unknown := sorted(set(manifest.migrations) - known):
        name = ".".join(unknown[0])
        raise BackupError(f"A newer JobCache made this backup (it has {name}). Upgrade this one.")


def build(manifest: Manifest) -> Apps:
    """Apply the backup's migrations to a store without tables. Returns the models of that time."""
    # Which squashed migrations stand in for others depends on what the loader sees as applied.
    recorder = MigrationRecorder(connection)
    for key in manifest.migrations:
        recorder.record_applied(*key)
    executor = MigrationExecutor(connection)
    wanted, executor.loader.applied_migrations = executor.loader.applied_migrations, {}
    recorder.flush()
    newest = executor.loader.graph.leaf_nodes()
    whole = executor.migration_plan(newest, clean_start=True)
    plan = [step for step in whole if (step[0].app_label, step[0].name) in wanted]
    apps = executor.migrate(newest, plan).apps
    built = {name: set(tables.columns(model)) for name, model in tables.stored_models(apps).items()}
    if built != {name: set(table.columns) for name, table in manifest.tables.items()}:
        raise BackupError("The backup's tables are not those of the migrations that it names.")
    return apps
