"""Writes the SQLite files of other tools."""
import sqlite3
from contextlib import closing
from pathlib import Path


def write_database(path: Path, count: int, script: str) -> None:
    """The script may select from `launch`, with n, start and end."""
    with closing(sqlite3.connect(path)) as database:
        database.executescript(f"""
            CREATE TEMP TABLE launch AS WITH RECURSIVE c(n) AS
                (SELECT 1 UNION ALL SELECT n + 1 FROM c WHERE n < {count})
            SELECT n, n * 50000 AS start, n * 50000 + 40000 AS end FROM c;
            {script}""")
