"""Reads run directories with their real consumers. Arguments: READER:DIRECTORY ...; prints each one's rows."""

import gzip
import json
import sys
from pathlib import Path

import datasets
import msgpack
import pyarrow.parquet


def read_with_datasets(run_directory):
    (rows,) = datasets.load_dataset(run_directory).values()
    return list(rows)


def read_with_pyarrow(run_directory):
    return pyarrow.parquet.read_table(Path(run_directory, "data")).to_pylist()


def read_with_msgpack(run_directory):
    paths = sorted(Path(run_directory, "data").iterdir())
    return [
        row for path in paths for row in msgpack.Unpacker((gzip.open if path.suffix == ".gz" else open)(path, "rb"))
    ]


READERS = {"datasets": read_with_datasets, "pyarrow": read_with_pyarrow, "msgpack": read_with_msgpack}
print(
    json.dumps(
        [READERS[reader](run_directory) for reader, run_directory in (text.split(":", 1) for text in sys.argv[1:])]
    )
)
