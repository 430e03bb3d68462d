"""Takes real optimiser steps with TRL on three runs: trl with mistakes, plain trl, and dpo."""

import json
import sys
from importlib.resources import files
from itertools import groupby

import torch
from datasets import load_dataset
from transformers import AutoConfig, AutoModelForCausalLM, AutoTokenizer
from trl import DPOConfig, DPOTrainer, SFTConfig, SFTTrainer
from trl_sft import make_trainer

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
output_directory, with_mistakes, plain, pairs = sys.argv[1:]
# A second thread mostly spins, while another test needs its core.
torch.set_num_threads(1)
config = dict(
    output_dir=output_directory,
    max_steps=2,
    per_device_train_batch_size=1,
    use_cpu=True,
    bf16=False,
    report_to=[],
    gradient_checkpointing=False,
)
full_tokenizer = AutoTokenizer.from_pretrained(MODEL)
# SmolLM2's own template drops tools. Qwen2.5's uses the same special tokens, and TRL ships it.
full_tokenizer.chat_template = files("trl").joinpath("chat_templates/qwen2_5.jinja").read_text()


def create_tiny_model(tokenizer):
    shape = dict(num_hidden_layers=1, hidden_size=48, intermediate_size=64, head_dim=16, num_attention_heads=3)
    settings = AutoConfig.from_pretrained(MODEL, dtype="float32", vocab_size=len(tokenizer), **shape)
    return AutoModelForCausalLM.from_config(settings)


def create_sft_trainers(tokenizer):
    saved_model = f"{output_directory}/model-{len(tokenizer)}"
    create_tiny_model(tokenizer).save_pretrained(saved_model)
    masked = make_trainer(with_mistakes, saved_model, tokenizer, **config)
    unaided = SFTTrainer(
        create_tiny_model(tokenizer),
        SFTConfig(assistant_only_loss=True, max_length=None, **config),
        train_dataset=load_dataset(plain, split="train"),
        processing_class=tokenizer,
    )
    return masked, unaided


def create_dpo_trainer(tokenizer):
    return DPOTrainer(
        create_tiny_model(tokenizer),
        create_tiny_model(tokenizer),
        DPOConfig(max_length=None, **config),
        train_dataset=load_dataset(pairs, split="train"),
        processing_class=tokenizer,
    )


def decode_trained_spans(trainer, index):
    """The text that the loss is taken on, as the trainer's own collator labels it."""
    labels = trainer.data_collator([trainer.train_dataset[index]])["labels"][0].tolist()
    return [full_tokenizer.decode(list(ids)) for kept, ids in groupby(labels, lambda label: label != -100) if kept]


masked, unaided = create_sft_trainers(full_tokenizer)
text = full_tokenizer.decode(unaided.train_dataset[0]["input_ids"])
# The steps use a small vocabulary: an episode's logits over 49,152 tokens take gigabytes, and most of the time.
small_tokenizer = full_tokenizer.train_new_from_iterator([text], vocab_size=1000)
small_tokenizer.chat_template = full_tokenizer.chat_template
runs = [trainer.train() for trainer in (*create_sft_trainers(small_tokenizer), create_dpo_trainer(small_tokenizer))]
result = {
    "text": text,
    "masked": [decode_trained_spans(masked, index) for index in range(len(masked.train_dataset))],
    "unaided": decode_trained_spans(unaided, 0),
    "training": [[run.global_step, run.training_loss] for run in runs],
}
print("\n" + json.dumps(result))
