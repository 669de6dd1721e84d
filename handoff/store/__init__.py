"""Everything that writes to the database: kept files, chains and verdicts."""
