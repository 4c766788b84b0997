"""Rebuild kgprep/text/capitals.txt: how often each common English word is written with a capital.

    python -m benchmarks.linking_capitals

RoBERTa's vocabulary (Liu et al. 2019, MIT licence) lists `Paris` and `paris` apart, in order of frequency.
"""

import json
import textwrap
from collections import defaultdict
from pathlib import Path

from huggingface_hub import hf_hub_download

from kgprep.text import morphology
from kgprep.text.english import common_words

ABSENT_RANK = 90_000
# Frequency falls faster than 1 / rank this far down a vocabulary.
ZIPF_EXPONENT = 1.5


def main() -> None:
    ranks = json.loads(Path(hf_hub_download("FacebookAI/roberta-base", "vocab.json")).read_text("utf-8"))
    bands = defaultdict(list)
    for word in sorted(common_words(3)):
        lower, capital = (ranks.get(f"Ġ{form}", ABSENT_RANK) for form in (word, word.capitalize()))
        if word.isalpha() and word.isascii() and min(lower, capital) < ABSENT_RANK:
            bands[round(10 / (1 + (capital / lower) ** ZIPF_EXPONENT))].append(word)
    lines = [
        f"{band / 10} {line}\n"
        for band in sorted(bands)
        for line in textwrap.wrap(" ".join(bands[band]), 2000)
    ]
    Path(morphology.__file__).with_name("capitals.txt").write_text("".join(lines), "utf-8")


if __name__ == "__main__":
    main()
