"""General Chinese words and their frequencies, from jieba."""

from typing import Any

from speech.once import once


@once
def general_words() -> Any:
    """A jieba tokenizer that logs nothing and keeps no cache in the shared temporary folder."""
    import jieba

    words = jieba.Tokenizer()
    words.FREQ, words.total = words.gen_pfdict(words.get_dict_file())
    words.initialized = True
    return words


def split_words(text: str) -> list[str]:
    return list(general_words().cut(text))
