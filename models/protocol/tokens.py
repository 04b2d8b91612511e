"""Counting tokens without a model."""

import re
from functools import lru_cache

PICTURE_TOKENS = 300  # models take from about 60 to over 1,000


@lru_cache(maxsize=1024)
def rough_tokens(text: str) -> int:
    """About how many tokens a text has, for when no tokenizer is at hand."""
    return len(re.findall(r" ?[A-Za-z]{1,6}|.", text, re.DOTALL))
