"""Downloads a SmolLM2 model and writes it as GGUF, since conda-forge's llama.cpp comes without the converter.

Usage: to_gguf.py REPOSITORY OUT.gguf [Q8_0|F32]
"""

import json
import sys
from pathlib import Path
from typing import Any

import gguf
import ml_dtypes  # noqa: F401 (teaches NumPy the bfloat16 that the weights are stored in)
import numpy as np
from huggingface_hub import snapshot_download
from safetensors.numpy import load_file

FILES = ["config.json", "tokenizer.json", "tokenizer_config.json", "model.safetensors"]


def add_shape(writer: gguf.GGUFWriter, config: dict[str, Any]) -> None:
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_rope_freq_base(config["rope_theta"])


def add_tokenizer(writer: gguf.GGUFWriter, tokenizer: dict[str, Any], settings: dict[str, Any]) -> None:
    ids: dict[str, int] = tokenizer["model"]["vocab"]
    tokens = sorted(ids, key=ids.__getitem__)
    special = {token["content"] for token in tokenizer["added_tokens"] if token["special"]}
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")  # Splits numbers into digits before merging.
    writer.add_token_list(tokens)
    writer.add_token_types([gguf.TokenType.CONTROL if token in special else gguf.TokenType.NORMAL for token in tokens])
    writer.add_token_merges(tokenizer["model"]["merges"])
    writer.add_bos_token_id(ids[settings["bos_token"]])
    writer.add_eos_token_id(ids[settings["eos_token"]])
    writer.add_add_bos_token(False)
    writer.add_chat_template(settings["chat_template"])


def interleave_halves(weights: np.ndarray, heads: int) -> np.ndarray:
    """Transformers rotates row i of a head with row i + half; llama.cpp rotates neighbouring rows."""
    rows = np.arange(len(weights)).reshape(heads, 2, -1)
    return weights[rows.transpose(0, 2, 1).ravel()]


def add_weights(
    writer: gguf.GGUFWriter, path: Path, config: dict[str, Any], quantization_type: gguf.GGMLQuantizationType
) -> None:
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    rotated_heads = {"q_proj": config["num_attention_heads"], "k_proj": config["num_key_value_heads"]}
    for name, stored in load_file(path).items():
        weights = stored.astype(np.float32)
        if heads := rotated_heads.get(name.split(".")[-2]):
            weights = interleave_halves(weights, heads)
        tensor_type = quantization_type if weights.ndim == 2 else gguf.GGMLQuantizationType.F32
        gguf_name = names.get_name(name, try_suffixes=[".weight"])
        writer.add_tensor(gguf_name, gguf.quantize(weights, tensor_type), raw_dtype=tensor_type)


def convert_model(repository: str, out: str, precision: str = "Q8_0") -> None:
    model_directory = Path(snapshot_download(repository, allow_patterns=FILES))
    config, tokenizer, settings = (json.loads((model_directory / name).read_bytes()) for name in FILES[:3])
    # Another family would convert without an error and then generate invalid text.
    if config["model_type"] != "llama" or config.get("rope_scaling") or config["vocab_size"] != 49152:
        sys.exit(f"{repository} is not a SmolLM2 model; set GGUF to a file that is already converted")
    temp_path = Path(f"{out}.partial")
    writer = gguf.GGUFWriter(temp_path, "llama")
    writer.add_name(repository)
    add_shape(writer, config)
    add_tokenizer(writer, tokenizer, settings)
    add_weights(writer, model_directory / "model.safetensors", config, gguf.GGMLQuantizationType[precision])
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()
    temp_path.replace(out)


if __name__ == "__main__":
    convert_model(*sys.argv[1:])
