"""Prints the characters a second of a BERT token classifier in PyTorch. Run with the peer's Python.

It has no BiLSTM or CRF to slow it, and gets batches of like length, at the fastest of two sizes.
"""

import json
import sys
import time

import torch
from transformers import AutoModelForTokenClassification, AutoTokenizer

backbone, texts = sys.argv[1], json.load(sys.stdin)
tokenizer = AutoTokenizer.from_pretrained(backbone)
model = AutoModelForTokenClassification.from_pretrained(backbone, num_labels=17).eval()
pieces = sorted((text[start : start + 510] for text in texts for start in range(0, len(text), 510)), key=len)


def seconds(batches: list[list[str]]) -> float:
    started = time.perf_counter()
    with torch.inference_mode():
        for batch in batches:
            model(**tokenizer(batch, padding=True, return_tensors="pt")).logits.argmax(-1)
    return time.perf_counter() - started


seconds([pieces[:2]])
best = min(seconds([pieces[at : at + size] for at in range(0, len(pieces), size)]) for size in (4, 16))
print(sum(map(len, texts)) / best)
