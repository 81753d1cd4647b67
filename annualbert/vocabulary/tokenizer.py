"""The whole-word fast tokenizer that is saved with each model."""

import json
from collections.abc import Sequence
from functools import cache
from pathlib import Path

from tokenizers import AddedToken, Regex, Tokenizer, decoders, normalizers, pre_tokenizers
from tokenizers.models import WordLevel
from tokenizers.processors import TemplateProcessing

from annualbert.corpus.markers import MARKERS
from annualbert.vocabulary.reserved import CLS, CONTROL, RESERVED, SEP

_LETTER = r"[\p{L}\p{M}]"
_WORD = r"[\p{L}\p{M}\p{N}]"
_END = rf"(?!{_WORD})"
_APOSTROPHE = "['’]"
_CLITIC = rf"(?:{_APOSTROPHE}(?:s|re|ve|ll|d|m)|n{_APOSTROPHE}t){_END}"
_UNITS = "km|cm|mm|nm|µm|m|kg|mg|g|t|k|kb|mb|gb|tb"
_INSIDE_A_WORD = "|".join(
    [
        rf"(?<=\d)[.,:/](?=\d)|(?<={_WORD})[-/](?=\d)(?<!\d-)",  # 3.14, 1,000, 1/2, spin-1/2
        rf"(?<={_WORD})[._&+@](?={_WORD})",  # arxiv.org, r&d
        rf"(?<={_LETTER})(?!{_CLITIC}){_APOSTROPHE}(?={_LETTER})",  # o'neill
    ]
)
# spaCy's English rules, as far as one expression over lower-case text can follow them.
WORD_PATTERN = "|".join(
    [
        r"(?!cannot )[a-z]++(?= )",  # most words, without trying the rest
        r"https?://[^\s<>]*[^\s<>.,;:)\]}]",
        rf"(?:e\.g\.|i\.e\.|u\.s\.|vs\.|and/or){_END}",
        rf"can(?=not{_END})",
        _CLITIC,
        rf"{_LETTER}+(?=n{_APOSTROPHE}t{_END})",
        rf"\d+(?:\.\d+)?(?=(?:{_UNITS}){_END})",
        rf"(?:(?<![^\s(])[-+~](?=\d))?{_WORD}+(?:(?:{_INSIDE_A_WORD}){_WORD}+)*(?:\++{_END})?",
        rf"\.\.+|--+|{_APOSTROPHE}{{2}}",
        r"\S",
    ]
)


def build_tokenizer(words: Sequence[str]) -> Tokenizer:
    """Words are the model's vocabulary, never added tokens, which would match inside words."""
    ids = {word: index for index, word in enumerate([*RESERVED, *words])}
    tokenizer = Tokenizer(WordLevel(ids, unk_token="[UNK]"))
    tokenizer.normalizer = normalizers.Sequence([normalizers.NFC(), normalizers.Lowercase()])
    tokenizer.pre_tokenizer = pre_tokenizers.Split(Regex(WORD_PATTERN), "removed", invert=True)
    tokenizer.post_processor = framing()
    tokenizer.decoder = decoders.WordPiece(cleanup=False)
    tokenizer.add_special_tokens([AddedToken(name, normalized=False) for name in CONTROL])
    # Not "special", so that they survive decoding and are found where control tokens are not.
    tokenizer.add_tokens([AddedToken(name, normalized=False) for name in MARKERS])
    return tokenizer


def framing() -> TemplateProcessing:
    return TemplateProcessing(
        single="[CLS] $A [SEP]",
        pair="[CLS] $A [SEP] $B [SEP]",
        special_tokens=[("[CLS]", CLS), ("[SEP]", SEP)],
    )


@cache
def _splitter() -> Tokenizer:
    splitter = build_tokenizer([])
    splitter.encode_special_tokens = True
    return splitter


def split_words(text: str) -> list[str]:
    """The words that the tokenizer looks up in a text without markers."""
    splitter = _splitter()
    pieces = splitter.pre_tokenizer.pre_tokenize_str(splitter.normalizer.normalize_str(text))
    return [word for word, _ in pieces]


def word_spans(texts: Sequence[str]) -> list[list[tuple[int, int]]]:
    """Where each text's words and markers begin and end."""
    return [each.offsets for each in _splitter().encode_batch(texts, add_special_tokens=False)]


def save_tokenizer(words: Sequence[str], folder: Path) -> None:
    write_tokenizer(build_tokenizer(words), folder)


def write_tokenizer(tokenizer: Tokenizer, folder: Path, **changes: object) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "tokenizer.json").write_text(tokenizer.to_str(), encoding="utf-8")
    settings = {
        # Every other class name swaps the pre-tokenizer or fails in some transformers version.
        "tokenizer_class": "PreTrainedTokenizerFast",
        "model_input_names": ["input_ids", "attention_mask"],
        "clean_up_tokenization_spaces": False,
        **{f"{name.strip('[]').lower()}_token": name for name in CONTROL},
        **changes,
    }
    (folder / "tokenizer_config.json").write_text(json.dumps(settings, indent=1) + "\n")


def load_for_corpus(folder: Path) -> Tokenizer:
    """A tokenizer for papers, in which a literal "[MASK]" or "[PAD]" is only text."""
    tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
    tokenizer.encode_special_tokens = True
    return tokenizer
