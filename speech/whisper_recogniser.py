"""Whisper on CTranslate2, in int8, on a window no longer than the speech needs."""

import math
import re
from pathlib import Path

import numpy as np

from common.errors import ModelError
from common.model_files import local_model, prepared_folder
from common.progress import Progress
from common.threads import one_thread
from speech.downloading import download
from speech.installing import installing
from speech.once import once
from speech.recogniser import Guess, damaged, not_fetched
from speech.sound import HEARING_RATE, Samples

_CONVERTED_FILES = ("model.bin", "config.json", "tokenizer.json")
_DOWNLOADS = (*_CONVERTED_FILES, "vocabulary.*", "generation_config.json", "model.safetensors")
_START = ["<|startoftranscript|>", "<|zh|>", "<|transcribe|>", "<|notimestamps|>"]
# Whisper learnt on 30 s windows. Below these lengths it starts to repeat itself.
_SHORTEST_WINDOW = 10
_TRAILING_SILENCE = 4
_FULL_WINDOW = 30
# It may spell a repeat differently, so the longer the part that recurs, the more may lie between.
_REPEATED = re.compile(r"(\D{3,})\W*\1|(\D{4,}).{0,3}\2|(\w{6,}).*\3")
# Mean log-probabilities of a token. Real questions score above -0.5, and an engine or a crowd below -1.4.
_INVENTED = -1.3
_INVENTED_IF_SILENT = -1.0
_SPARE_TOKENS = 20
_MOST_TOKENS = 224
_TOKENS_A_SECOND = 12
# A step is bound by reading the weights, so five guesses cost little more than one.
_GUESSES = 5


class WhisperRecogniser:
    """Takes a hub name or a folder, of an original checkpoint or of one converted for CTranslate2."""

    def __init__(self, model: str) -> None:
        self._name = model
        self._model = once(self._read_model)

    def ready(self) -> bool:
        return self._folder() is not None

    def fetch(self, progress: Progress) -> None:
        if self.ready():
            return
        checkpoint = download(self._name, _DOWNLOADS, "下载语音识别模型", progress)
        if not self.ready():
            progress("转换语音识别模型", 0, 1)
            self._convert(checkpoint)
            progress("转换语音识别模型", 1, 1)

    def load(self) -> object:
        return self._model()

    def recognise(self, speech: Samples) -> list[Guess]:
        return self._model().decode(speech)

    def _folder(self) -> Path | None:
        for folder in (prepared_folder(self._name), local_model(self._name)):
            if folder and all((folder / name).is_file() for name in _CONVERTED_FILES):
                return folder
        return None

    def _convert(self, checkpoint: Path) -> None:
        from speech.whisper_conversion import convert

        with installing(prepared_folder(self._name)) as draft:
            try:
                convert(checkpoint, draft)
            except (KeyError, ValueError, FileNotFoundError) as error:
                raise ModelError(
                    f"“{self._name}”不是完整的 Whisper 多语种模型。它应有 model.safetensors、config.json、"
                    "generation_config.json 和 tokenizer.json，请检查 RAILQA_WHISPER_MODEL。"
                ) from error

    def _read_model(self) -> "_Model":
        folder = self._folder()
        if folder is None:
            raise not_fetched(self._name)
        try:
            return _Model(folder)
        except Exception as error:  # The tokenizers library raises nothing narrower.
            raise damaged(folder) from error


class _Model:
    """CTranslate2 queues the calls of several threads itself."""

    def __init__(self, folder: Path) -> None:
        import ctranslate2
        from faster_whisper.feature_extractor import FeatureExtractor
        from tokenizers import Tokenizer

        self._whisper = ctranslate2.models.Whisper(str(folder), compute_type="int8")
        self._tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        self._features = FeatureExtractor(feature_size=self._whisper.n_mels)

    def decode(self, speech: Samples) -> list[Guess]:
        """Tries a short window first, and the full one if that sends Whisper round in circles."""
        window = max(math.ceil(len(speech) / HEARING_RATE) + _TRAILING_SILENCE, _SHORTEST_WINDOW)
        if window < _FULL_WINDOW:
            guesses = self._decode_window(speech, window)
            if guesses is not None and not (guesses and _REPEATED.search(guesses[0].text)):
                return guesses
        return self._decode_window(speech, _FULL_WINDOW) or []

    def _decode_window(self, speech: Samples, seconds: int) -> list[Guess] | None:
        """None if Whisper writes more than anybody could have said in the time."""
        from ctranslate2 import StorageView

        with one_thread():
            features = self._features(np.pad(speech, (0, seconds * HEARING_RATE - len(speech))), padding=0)
        most = min(_SPARE_TOKENS + len(speech) * _TOKENS_A_SECOND // HEARING_RATE, _MOST_TOKENS)
        result = self._whisper.generate(
            StorageView.from_array(np.ascontiguousarray(features[None])),
            [_START],
            beam_size=_GUESSES,
            num_hypotheses=_GUESSES,
            return_scores=True,
            return_no_speech_prob=True,
            # CTranslate2 keeps half of this length for the prompt.
            max_length=2 * most,
        )[0]
        if len(result.sequences[0]) >= most - len(_START):
            return None
        if result.scores[0] < (_INVENTED_IF_SILENT if result.no_speech_prob > 0.6 else _INVENTED):
            return []
        return [
            # Scores come divided by the length.
            Guess(self._tokenizer.decoder.decode(tokens), score * len(tokens))
            for tokens, score in zip(result.sequences, result.scores, strict=True)
        ]
