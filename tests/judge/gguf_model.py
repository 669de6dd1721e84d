"""A Llama-shaped model from the Hugging Face hub, written in the format that llama.cpp loads."""

import json
from pathlib import Path

import gguf
import numpy as np
import safetensors
from huggingface_hub import snapshot_download


def convert(name, target):
    folder = Path(snapshot_download(name, allow_patterns=["*.json", "*.safetensors"]))
    config = json.loads((folder / "config.json").read_text())
    heads = {"q_proj": config["num_attention_heads"], "k_proj": config["num_key_value_heads"]}
    writer = gguf.GGUFWriter(target, "llama")
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(heads["q_proj"])
    writer.add_head_count_kv(heads["k_proj"])
    writer.add_rope_freq_base(config["rope_theta"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    _add_vocabulary(writer, folder)
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    for key, tensor in safetensors.deserialize((folder / "model.safetensors").read_bytes()):
        assert tensor["dtype"] == "BF16"
        halves = np.frombuffer(tensor["data"], np.uint16).reshape(tensor["shape"])
        values = (halves.astype(np.uint32) << 16).view(np.float32)
        if count := heads.get(key.split(".")[-2]):
            # The two libraries pair up a head's dimensions for rotation differently.
            pairs = values.reshape(count, 2, -1, values.shape[1])
            values = pairs.swapaxes(1, 2).reshape(values.shape)
        stored = values.astype(np.float16) if values.ndim > 1 else values
        writer.add_tensor(names.get_name(key, [".weight"]), stored)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


def _add_vocabulary(writer, folder):
    tokenizer = json.loads((folder / "tokenizer.json").read_text())
    tokens = sorted(tokenizer["model"]["vocab"], key=tokenizer["model"]["vocab"].get)
    special = {token["content"] for token in tokenizer["added_tokens"]}
    kinds = (gguf.TokenType.NORMAL, gguf.TokenType.CONTROL)
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list(tokens)
    writer.add_token_types([kinds[token in special] for token in tokens])
    gguf.SpecialVocab(folder, load_merges=True).add_to_gguf(writer)
