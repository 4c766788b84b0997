"""Which token of an envelope may attend to which."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import numpy.typing as npt


def visibility_mask(row: Mapping[str, Any], causal: bool = False) -> npt.NDArray[np.bool_]:
    """`mask[i, j]` says whether token i sees token j, for one tokenised row of `envelopes`.

    Text sees text, a mention also sees its own prompts, and a prompt sees only itself and its mention.
    """
    positions, prompt_ids = np.asarray(row["position_ids"]), np.asarray(row["prompt_ids"], dtype=np.intp)
    # Row 0 stands for the text, which is about no mention.
    spans = np.array([(0, 0), *((span["start"], span["end"]) for span in row["mention_positions"])])
    in_mention = (prompt_ids == 0) & (spans[:, :1] <= positions) & (positions < spans[:, 1:])
    sees_its_mention = in_mention[prompt_ids]
    mask = (prompt_ids[:, None] == prompt_ids) | sees_its_mention | sees_its_mention.T
    return np.asarray(np.tril(mask) if causal else mask)
