"""Fine-tunes a model with TRL on a rollmill run, without training on its deliberate mistakes.

    rollmill run pdf-form-fill --policy solver=3,noisy=1 -n 10000 --format trl --keep-mistakes --out out/sft
    python examples/trl_sft.py out/sft Qwen/Qwen2.5-0.5B-Instruct out/model

Without --keep-mistakes a run has no mistakes in it, and `SFTConfig(assistant_only_loss=True)` is all that it needs.
"""

import sys
from itertools import groupby
from typing import Any

from datasets import Dataset, load_dataset
from transformers import AutoTokenizer, PreTrainedTokenizerBase
from trl import SFTConfig, SFTTrainer
from trl.chat_template_utils import get_training_chat_template

IGNORE_INDEX = -100


def label_row(row: dict[str, Any], tokenizer: PreTrainedTokenizerBase, template: str | None) -> dict[str, list[int]]:
    """Labels the assistant's tokens, except those of the messages that the row lists as mistakes."""
    encoded = tokenizer.apply_chat_template(
        row["messages"],
        tools=row.get("tools"),
        chat_template=template,
        return_dict=True,
        return_assistant_tokens_mask=True,
    )
    mistakes = {mistake["message"] for mistake in row.get("mistakes", [])}
    turns = [index for index, message in enumerate(row["messages"]) if message["role"] == "assistant"]
    # Each contiguous span of the mask is one assistant message.
    spans = [(is_assistant, len(list(bits))) for is_assistant, bits in groupby(encoded["assistant_masks"])]
    if sum(is_assistant for is_assistant, _ in spans) != len(turns):
        raise ValueError("the chat template must mark each assistant message with one {% generation %} block")

    trained: list[bool] = []
    for is_assistant, length in spans:
        trained += [bool(is_assistant) and turns.pop(0) not in mistakes] * length
    ids = encoded["input_ids"]
    return {
        "input_ids": ids,
        "labels": [token if keep else IGNORE_INDEX for token, keep in zip(ids, trained, strict=True)],
    }


def mask_mistakes(rows: Dataset, tokenizer: PreTrainedTokenizerBase) -> Dataset:
    template = get_training_chat_template(tokenizer)
    return rows.map(
        label_row, fn_kwargs={"tokenizer": tokenizer, "template": template}, remove_columns=rows.column_names
    )


def make_trainer(run: str, model: str, tokenizer: PreTrainedTokenizerBase, **config: Any) -> SFTTrainer:
    rows = mask_mistakes(load_dataset(run, split="train"), tokenizer)
    # An episode is several thousand tokens, and TRL would otherwise truncate it at 1,024.
    return SFTTrainer(model, SFTConfig(max_length=None, **config), train_dataset=rows, processing_class=tokenizer)


if __name__ == "__main__":
    run, model, output_dir = sys.argv[1:]
    trainer = make_trainer(run, model, AutoTokenizer.from_pretrained(model), output_dir=output_dir)
    trainer.train()
    trainer.save_model()
