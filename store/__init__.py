"""The DuckDB schema, migrations, locking and transactions."""
