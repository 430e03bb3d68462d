"""Prints, for each local dataset repository, the files that `datasets` assigns to each split."""

import json
import os
import sys

from datasets import load_dataset_builder


def list_split_files(directory: str) -> dict[str, list[str]]:
    data_files = load_dataset_builder(directory).config.data_files
    return {str(split): [os.path.relpath(path, directory) for path in paths] for split, paths in data_files.items()}


print(json.dumps([list_split_files(directory) for directory in sys.argv[1:]]))
