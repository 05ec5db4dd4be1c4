"""Give a PostgreSQL database the habits of CockroachDB that code can trip over."""

FIRST_ID = 1_240_000_000_000_000_000  # as unique_rowid() gives in 2027
STATEMENTS = f"""
    SELECT format('ALTER TABLE %s ALTER CONSTRAINT %I NOT DEFERRABLE', conrelid::regclass, conname)
    FROM pg_constraint WHERE contype = 'f'
    UNION ALL
    SELECT format('ALTER SEQUENCE %I INCREMENT 32769 START {FIRST_ID} RESTART', sequencename)
    FROM pg_sequences WHERE data_type = 'bigint'::regtype
"""


def imitate_cockroach(connection):
    """Ids have 19 digits and gaps, and a foreign key is checked at once."""
    type(connection.features).can_defer_constraint_checks = False
    with connection.cursor() as cursor:
        cursor.execute(STATEMENTS)
        for (statement,) in cursor.fetchall():
            cursor.execute(statement)
