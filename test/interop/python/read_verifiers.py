"""Reads a run with verifiers 0.2.0's own loader, and checks its parts against verifiers' own types."""

import json
import sys
from pathlib import Path

from verifiers.types import GenerateMetadata, RolloutTiming, Tool, ToolCall
from verifiers.utils.save_utils import load_outputs, validate_resume_metadata

run_directory = Path(sys.argv[1])
outputs = load_outputs(run_directory)
metadata = json.loads((run_directory / "metadata.json").read_text())
validate_resume_metadata(run_directory, "pdf-form-fill", sys.argv[2], int(sys.argv[3]), int(sys.argv[4]))
assert set(metadata) == GenerateMetadata.__required_keys__ - {"date", "path_to_save"}
for output in outputs:
    assert RolloutTiming(start_time=0).model_dump() == output["timing"]
    for tool in output["tool_defs"]:
        Tool.model_validate(tool)
calls = [
    [ToolCall.model_validate_json(call).arguments for m in output["completion"] for call in m.get("tool_calls", [])]
    for output in outputs
]
print(json.dumps({"rewards": [output["reward"] for output in outputs], "calls": calls, "metadata": metadata}))
