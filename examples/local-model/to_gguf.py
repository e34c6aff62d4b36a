"""Writes a Llama-architecture model with a GPT-2 style tokenizer, such as SmolLM2, as GGUF for llama.cpp.

Usage: python to_gguf.py MODEL_FOLDER OUTPUT.gguf
"""

import json
import sys
from pathlib import Path

import gguf
import numpy

folder, output = Path(sys.argv[1]), sys.argv[2]
config = json.loads((folder / "config.json").read_text())
tokenizer = json.loads((folder / "tokenizer.json").read_text())
heads = {"q_proj": config["num_attention_heads"], "k_proj": config["num_key_value_heads"]}

writer = gguf.GGUFWriter(output, "llama")
writer.add_context_length(config["max_position_embeddings"])
writer.add_embedding_length(config["hidden_size"])
writer.add_feed_forward_length(config["intermediate_size"])
writer.add_block_count(config["num_hidden_layers"])
writer.add_head_count(heads["q_proj"])
writer.add_head_count_kv(heads["k_proj"])
writer.add_rope_freq_base(config["rope_theta"])
writer.add_layer_norm_rms_eps(config["rms_norm_eps"])

tokens = sorted(tokenizer["model"]["vocab"], key=tokenizer["model"]["vocab"].get)
special = {token["content"] for token in tokenizer["added_tokens"]}
writer.add_tokenizer_model("gpt2")
writer.add_tokenizer_pre("smollm")
writer.add_token_list(tokens)
writer.add_token_types([gguf.TokenType.CONTROL if token in special else gguf.TokenType.NORMAL for token in tokens])
writer.add_token_merges([merge if isinstance(merge, str) else " ".join(merge) for merge in tokenizer["model"]["merges"]])
writer.add_bos_token_id(config["bos_token_id"])
writer.add_eos_token_id(config["eos_token_id"])
writer.add_add_bos_token(False)

# A safetensors file is the length of a JSON header, the header, and then the numbers: here bfloat16, which numpy lacks.
raw = numpy.memmap(folder / "model.safetensors", mode="r")
start = 8 + int(raw[:8].view("<u8")[0])
names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
for name, tensor in json.loads(bytes(raw[8:start])).items():
    if name == "__metadata__":
        continue
    if tensor["dtype"] != "BF16":
        sys.exit(f"{name} is {tensor['dtype']}, and only BF16 is supported.")
    first, last = tensor["data_offsets"]
    values = raw[start + first : start + last].view("<u2").reshape(tensor["shape"])
    if count := heads.get(name.split(".")[-2]):
        # llama.cpp rotates neighbouring rows, where these weights rotate the two halves of a head.
        values = values.reshape(count, 2, -1, values.shape[1]).swapaxes(1, 2).reshape(values.shape)
    target = names.get_name(name, try_suffixes=(".weight",))
    if values.ndim == 1:
        writer.add_tensor(target, (values.astype("<u4") << 16).view("<f4"))
    else:
        writer.add_tensor(target, values, raw_dtype=gguf.GGMLQuantizationType.BF16)

writer.write_header_to_file()
writer.write_kv_data_to_file()
writer.write_tensors_to_file()
writer.close()
