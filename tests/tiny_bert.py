"""A real BERT checkpoint that is a few units wide."""

import json

import numpy as np
from safetensors.numpy import save_file
from tokenizers import Tokenizer, models, normalizers, pre_tokenizers

WIDTH = 16
VOCABULARY = ["[UNK]", *"钢轨枕道岔扣件铁路线的不得", "[CLS]", "[SEP]", "[MASK]"]
DENSE = [
    *(f"attention.self.{name}" for name in ("query", "key", "value")),
    "attention.output.dense",
    "intermediate.dense",
    "output.dense",
]


def write_checkpoint(folder, model_type="bert", without="", layers=1):
    random = np.random.default_rng(0)
    shapes = {
        f"embeddings.{name}_embeddings.weight": (rows, WIDTH)
        for name, rows in (("word", len(VOCABULARY)), ("position", 260), ("token_type", 2))
    }
    norms = ["embeddings"]
    for layer in (f"encoder.layer.{number}" for number in range(layers)):
        norms += [f"{layer}.attention.output", f"{layer}.output"]
        for name in DENSE:
            shapes |= {f"{layer}.{name}.weight": (WIDTH, WIDTH), f"{layer}.{name}.bias": (WIDTH,)}
    # The old names, which bert-base-chinese still has.
    for name in norms:
        shapes |= {f"{name}.LayerNorm.gamma": (WIDTH,), f"{name}.LayerNorm.beta": (WIDTH,)}
    weights = {name: random.normal(0, 0.3, shape).astype(np.float32) for name, shape in shapes.items()}
    folder.mkdir()
    save_file(
        {f"bert.{name}": value for name, value in weights.items() if name != without},
        folder / "model.safetensors",
    )
    sizes = {
        "vocab_size": len(VOCABULARY),
        "hidden_size": WIDTH,
        "num_hidden_layers": layers,
        "num_attention_heads": 1,
    }
    sizes |= {
        "intermediate_size": WIDTH,
        "max_position_embeddings": 260,
        "type_vocab_size": 2,
        "layer_norm_eps": 1e-12,
    }
    (folder / "config.json").write_text(json.dumps(sizes | {"model_type": model_type}))
    tokenizer = Tokenizer(models.WordLevel({word: number for number, word in enumerate(VOCABULARY)}, "[UNK]"))
    tokenizer.normalizer, tokenizer.pre_tokenizer = normalizers.BertNormalizer(), pre_tokenizers.Whitespace()
    tokenizer.save(str(folder / "tokenizer.json"))
    return weights
