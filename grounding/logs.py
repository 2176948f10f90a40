"""Sensor logs: CSV and Parquet files, read by DuckDB, with columns found by name."""

import glob
import re
from collections.abc import Iterable, Sequence
from functools import lru_cache
from pathlib import Path

import duckdb
import numpy as np

from grounding.errors import GroundingError
from grounding.lessons import LARGEST_READING

MAX_BYTES = 4_000_000_000
MAX_CELLS = 200_000_000
MAX_COLUMNS = 2_000
MISSING = ("", "na", "n/a", "#n/a", "<na>", "nan", "null", "none", "-", "--", "?")

_TITLE_ROWS = 50
# A spreadsheet's line of totals, or a line of text without separators, such as a comment.
_REMARK = """regexp_full_match(trim(c0), '(?i)((grand |sub)?totals?|sum|average|mean):?')
    OR (c1 IS NULL AND NOT regexp_matches(c0, '^ *[-+.]?[0-9]'))"""
_DECIMAL_COMMA = r"[+-]?\d+,\d+([eE][+-]?\d+)?"
_THOUSANDS = r"[+-]?[1-9]\d{0,2},\d{3}"


@lru_cache(maxsize=4 * MAX_COLUMNS)
def column_key(name: str) -> str:
    """A column's name as it is matched: case, spaces and underscores make no difference."""
    return re.sub(r"[\s_]+", " ", name.casefold()).strip()


class Log:
    """A table of readings. In a CSV file, the header is the first row to name one of `expected`.

    Attributes:
        names: The columns. One without a heading is called "column N".
    """

    def __init__(self, path: Path, expected: Sequence[str]) -> None:
        if not path.is_file():
            raise GroundingError(f"there is no log at {path}.")
        if path.stat().st_size > MAX_BYTES:
            raise GroundingError(f"{path} is over {MAX_BYTES // 10**9} GB. Split it.")
        self.path = path
        self._database = duckdb.connect(config={"autoinstall_known_extensions": False})
        self._database.execute("SET enable_progress_bar = false")
        literal = glob.escape(str(path.resolve()))
        try:
            if path.suffix.lower() in (".parquet", ".pq"):
                headings = self._load(self._database.read_parquet(literal), counted=True)
            else:
                table = self._database.read_csv(
                    literal,
                    header=False,
                    all_varchar=True,
                    null_padding=True,
                    parallel=False,  # padding needs it where a cell holds a line break
                    na_values=["\x01"],  # so that NULL is padding, and "" an empty cell
                )
                self._load(table, counted=False)
                headings = self._take_header(expected)
        except duckdb.Error as error:
            cause = "; ".join(str(error).partition("Possible")[0].strip().splitlines()[:4])
            raise GroundingError(
                f"{path} can't be read as UTF-8 CSV or as Parquet: {cause[:400]}"
            ) from None
        self.names = [name.strip() or f"column {i + 1}" for i, name in enumerate(headings)]
        self._types = [str(kind) for kind in self._database.table("log").types]
        if not len(self):
            raise GroundingError(f"{path} has no rows of readings.")

    def __len__(self) -> int:
        return self._row("SELECT count(*) FROM log")[0]

    def find(self, name: str) -> str | None:
        """The column that goes by a name, if there is one."""
        found = [column for column in self.names if column == name] or [
            column for column in self.names if column_key(column) == column_key(name)
        ]
        if len(found) > 1:
            raise GroundingError(f"{self.path} has {len(found)} columns {name!r}. Rename one.")
        return found[0] if found else None

    def require(self, name: str) -> str:
        if column := self.find(name):
            return column
        raise GroundingError(f"{self.path} has no column {name!r}, only {_listed(self.names)}.")

    def drop_empty_rows(self) -> None:
        cells = [f"{self._text(index)} = ''" for index in range(len(self.names))]
        self._database.execute(f"DELETE FROM log WHERE {' AND '.join(cells)}")

    def categories(self, name: str) -> tuple[np.ndarray, list[str]]:
        """A column as codes (rows,) into its distinct texts."""
        query = f"SELECT {self._text(self._index(name))} FROM log ORDER BY rowid"
        coded = self._database.sql(query).to_arrow_table()[0].combine_chunks().dictionary_encode()
        return coded.indices.to_numpy(), coded.dictionary.to_pylist()

    def numbers(self, name: str, required: bool = False) -> np.ndarray:
        """A column (rows,) with NaN where missing. Text or dates give no rows, if not required."""
        index = self._index(name)
        number = f"TRY_CAST(c{index} AS DOUBLE)"
        if self._types[index] == "VARCHAR":
            good, bad = self._row(f"SELECT count({number}), {self._unread(index, number)} FROM log")
            if bad:
                number = self._spelled_number(index)
                query = f"SELECT count({number}), {self._unread(index, number)} FROM log"
                good, bad = self._row(query)
            if bad and (required or good > bad / 10 or self._has_digits_only(index)):
                raise self._not_a_number(index, number)
            if bad:
                return np.empty(0)
        elif re.search(r"TIME|DATE|INTERVAL|BLOB|UUID|STRUCT|MAP|ENUM|\[", self._types[index]):
            if required:
                raise GroundingError(f"{name!r} in {self.path} holds {self._types[index]} values.")
            return np.empty(0)
        query = f"SELECT coalesce({number}, 'NaN') AS x FROM log ORDER BY rowid"
        values = self._database.execute(query).fetchnumpy()["x"]
        return np.where(np.abs(values) <= LARGEST_READING, values, np.nan)

    def _load(self, table: duckdb.DuckDBPyRelation, counted: bool) -> list[str]:
        width = len(table.columns)
        if width > MAX_COLUMNS or (counted and len(table) * width > MAX_CELLS):
            raise GroundingError(
                f"{self.path} is past the limit of {MAX_COLUMNS:,} columns or {MAX_CELLS:,} "
                "cells. Split it."
            )
        columns = ", ".join(f"#{i + 1} AS c{i}" for i in range(width))
        table.query("file", f"CREATE TABLE log AS SELECT {columns} FROM file")
        return table.columns

    def _take_header(self, expected: Sequence[str]) -> list[str]:
        rows = self._database.sql(f"FROM log ORDER BY rowid LIMIT {_TITLE_ROWS}").fetchall()
        keys = {column_key(name) for name in expected}
        matches = [sum(column_key(cell or "") in keys for cell in row) for row in rows]
        if not any(matches):
            fullest = max(rows, key=lambda row: sum(map(bool, row)) + (None in row), default=())
            raise GroundingError(
                f"{self.path} has no column named {_listed(expected, ' or ')}. "
                f"Its header seems to be: {_listed(filter(None, fullest)) or 'empty'}."
            )
        position = matches.index(max(matches))
        header = [cell for cell in rows[position] if cell is not None]
        # Titles go, and so do headers that recur where files were joined.
        same = " AND ".join(f"c{i} = ?" for i in range(len(header)))
        self._database.execute(f"DELETE FROM log WHERE rowid <= ? OR {same}", [position, *header])
        if len(header) > 1:
            self._database.execute(f"DELETE FROM log WHERE {_REMARK}")
        if len(header) < len(rows[position]):
            extra = " || ".join(self._text(i) for i in range(len(header), len(rows[position])))
            query = f"SELECT count(*) FILTER ({extra} != ''), count(*) FILTER (c0 != '') FROM log"
            longer, filled = self._row(query)
            padded = self._row(f"SELECT count(c{len(header)}) FILTER (c0 != '') FROM log")[0]
            if longer and padded == filled and len(header) == len(rows[position]) - 1:
                return ["", *header]  # R writes no heading over its row names
            if longer:
                row = self._row(f"SELECT min(rowid) FROM log WHERE {extra} != ''")[0] - position
                raise GroundingError(
                    f"row {row} of {self.path} has more cells than the header's {len(header)}. "
                    "Quote cells that hold the separator."
                )
        return header

    def _spelled_number(self, index: int) -> str:
        """SQL for a column with yes and no, a true minus sign or decimal commas."""
        text = f"replace({self._text(index)}, '−', '-')"
        query = f"""SELECT bool_or(regexp_full_match(t, '{_DECIMAL_COMMA}')
            AND NOT regexp_full_match(t, '{_THOUSANDS}')) AND NOT bool_or(contains(t, '.'))
            FROM (SELECT {text} AS t FROM log)"""
        if self._row(query)[0]:  # some value proves that commas don't separate thousands
            text = f"replace({text}, ',', '.')"
        return f"coalesce(TRY_CAST({text} AS DOUBLE), TRY_CAST({text} AS BOOLEAN)::DOUBLE)"

    def _has_digits_only(self, index: int) -> bool:
        """Whether a column looks like numbers with separators or units, not like dates or names."""
        pattern = r"[+-]?(\d+([,. ''\x{a0}\x{202f}]\d{3})*([.,]\d+)?) ?(%|°?[a-zA-Z]{0,3})"
        query = f"SELECT avg(regexp_full_match({self._text(index)}, '{pattern}')::INT) FROM log"
        return self._row(f"{query} WHERE {self._text(index)} != ''")[0] > 0.5

    def _not_a_number(self, index: int, number: str) -> GroundingError:
        query = f"""SELECT n, c{index} FROM (SELECT row_number() OVER (ORDER BY rowid) AS n, *
            FROM log) WHERE {self._unreadable(index, number)} ORDER BY n"""
        row, text = self._row(query)
        return GroundingError(
            f"{text[:40]!r} in column {self.names[index]!r}, row {row} of {self.path}, is not a "
            "plain number. Write it like 1234.5, leave it blank, or --ignore the column."
        )

    def _unreadable(self, index: int, number: str) -> str:
        return f"{number} IS NULL AND lower({self._text(index)}) NOT IN {MISSING}"

    def _unread(self, index: int, number: str) -> str:
        return f"count(*) FILTER ({self._unreadable(index, number)})"

    def _index(self, name: str) -> int:
        return self.names.index(self.require(name))

    def _row(self, query: str) -> tuple:
        return self._database.execute(query).fetchall()[0]

    @staticmethod
    def _text(index: int) -> str:
        return f"trim(coalesce(c{index}::VARCHAR, ''), ' \t\u00a0')"


def _listed(names: Iterable[str], separator: str = ", ") -> str:
    return separator.join(repr(name[:40]) for name in list(names)[:30])
