"""A Hugging Face dataset as Parquet files, written one episode at a time."""

import csv
import re
from collections.abc import Iterable
from contextlib import ExitStack
from dataclasses import dataclass
from decimal import Decimal
from functools import lru_cache, partial
from pathlib import Path

import pyarrow
import pyarrow.parquet
from datasets import Features, Image, Json, List

from benchmark.clients.loose_json import dump
from scenes.base.disk import patiently, require_space
from scenes.base.drafts import staging_folder
from scoutkit._teaching.episodes import Demonstration
from scoutkit._teaching.rows import Row

SHARD_BYTES = 256 << 20
# Messages are JSON, since a column of structs would give each tool call every other tool's arguments.
SCHEMA = Features({"messages": List(Json()), "tools": List(Json()), "images": List(Image())}).arrow_schema
STRING_OR_DECIMAL = re.compile(r'"[^"\\]*(?:\\.[^"\\]*)*"|(\d+\.\d+(?:e[-+]\d+)?)')
CARD = """\
---
configs:
- config_name: default
  data_files:
  - split: train
    path: data/*.parquet
---

# Demonstrations from `scout teach`

{about}

There are {written.rows:,} rows from {written.episodes:,} episodes, which `episodes.csv` lists in order.
"""


@dataclass
class Written:
    episodes: int = 0
    rows: int = 0
    total_score: float = 0.0


def write_dataset(demonstrations: Iterable[Demonstration], out: Path, *, about: str) -> Written:
    """Nothing appears in `out` until the last one is written, nor if there is none."""
    out.mkdir(parents=True, exist_ok=True)
    with staging_folder(out) as draft:
        if (written := _write_rows(demonstrations, draft)).episodes:
            (draft / "README.md").write_text(CARD.format(about=about, written=written), encoding="utf-8")
            for name in ("data", "episodes.csv", "README.md"):
                (draft / name).rename(out / name)
    return written


def _write_rows(demonstrations: Iterable[Demonstration], folder: Path) -> Written:
    written, shards = Written(), list[Path]()
    (folder / "data").mkdir()
    with (folder / "episodes.csv").open("w", newline="", encoding="utf-8") as file, ExitStack() as shard:
        (listing := csv.writer(file)).writerow(["task", "score", "rows"])
        for each in demonstrations:
            patiently(partial(require_space, folder))
            if not shards or shards[-1].stat().st_size >= SHARD_BYTES:
                shard.close()
                shards.append(folder / "data" / f"train-{len(shards):05d}.parquet")
                # With a dictionary this large, a picture that several questions share is stored once.
                writer = shard.enter_context(
                    pyarrow.parquet.ParquetWriter(
                        shards[-1], SCHEMA, dictionary_pagesize_limit=64 << 20, write_statistics=False
                    )
                )
            writer.write_table(pyarrow.Table.from_pylist(list(map(_columns, each.rows))).cast(SCHEMA))
            listing.writerow([each.task, each.score, len(each.rows)])
            written.episodes += 1
            written.rows += len(each.rows)
            written.total_score += each.score
    return written


def _columns(row: Row) -> dict[str, object]:
    return {
        "messages": list(map(_json, row.messages)),
        "tools": list(map(_json, row.tools)),
        "images": [{"bytes": jpeg, "path": None} for jpeg in row.jpegs],
    }


def _json(value: object) -> str:
    return STRING_OR_DECIMAL.sub(lambda found: _spelling(found[1]) if found[1] else found[0], dump(value))


@lru_cache(maxsize=1 << 14)
def _spelling(number: str) -> str:
    """`datasets` reads 0.3 as 0.30000000000000004, which a model would learn to write.

    It reads another spelling of the same number exactly, such as 30e-2.
    """
    _, digits, exponent = Decimal(number).as_tuple()
    whole, read = int("".join(map(str, digits))), Json().decode_example
    others = (f"{whole * 10**zeros}e{int(exponent) - zeros}" for zeros in range(16 - len(digits)))
    return next((text for text in (number, *others) if read(text) == float(number)), number)
