"""English only: give a copied verb the form that its question needs, which the shortlist may lack."""

import re
from collections.abc import Callable, Sequence

_BEFORE_NOUNS = {"the", "a", "an", "of", "its", "his", "her", "their", "'s", "’s", "-"}
_NO_VERBS = _BEFORE_NOUNS | {"in", "on", "at", "to", "for", "by", "with", "from", "and", "first", "?", ","}
_TWO_WORDS = {"found", "ground", "wound", "saw", "bore", "fell", "will", "long", "even", "still", "own"}
_AUXILIARIES = {"did", "does", "do", "is", "was", "are", "were", "has", "have", "had", "can", "will"}
_SINGULAR = {"have": "has", "do": "does", "go": "goes"}


def is_inflected_in(verb: str, text: str) -> bool:
    return len(verb) > 2 and any(f" {verb.removesuffix('e')}{ending} " in text for ending in ("ed", "es"))


def third_person(verb: str) -> str:
    """The singular of a plain verb's present tense: "carry" gives "carries"."""
    stem = re.sub(r"(?<=[^aeiou])y$", "ie", re.sub(r"(?<=[sxz])$|(?<=[cs]h)$", "e", verb))
    return _SINGULAR.get(verb, f"{stem}s")


def singular_verb(words: Sequence[str], answer: str, is_word: Callable[[str], bool]) -> str | None:
    """For the first of the words after "What", copied from after a plural answer: "Bees dance" gives "dances"."""
    verb = words[0]
    if not _AUXILIARIES.isdisjoint(words[1:3]) or "".join(words[1:2]).endswith("ed"):
        return None  # It is a noun: "What school did she attend?"
    if not re.search(r"[a-z][^su']s$", answer) or not re.fullmatch(r"[a-z]+(?<!ed)(?<!ly)(?<![^s]s)", verb):
        return None
    pasts = (re.sub(r"(?<=[^aeiou])y$", "i", verb).removesuffix("e") + "ed", f"{verb}{verb[-1]}ed")
    # Only a regular verb has that past tense, so this word is no past tense itself ("made") and no adverb.
    regular = any(map(is_word, pasts)) or verb.endswith(("alise", "alize", "ify"))
    return third_person(verb) if verb in _SINGULAR or (regular and verb not in _TWO_WORDS) else None


def plain_verb(words: Sequence[str], copied: Sequence[bool], is_word: Callable[[str], bool]) -> tuple[int, str] | None:
    """Which word to replace, and with what: "When did Luther preached?" gives (3, "preach")."""
    if "did" not in words:
        return None
    start = words.index("did") + 1
    if copied[start - 1] or any(
        not copied[index] and words[index] not in _NO_VERBS for index in range(start, len(words))
    ):
        return None  # The model may have written a verb of its own.
    for index in range(start + 1, len(words)):
        word = words[index]
        if word in ("to", "that", "which", "who", "was", "were", "be", "have"):
            return None
        if (
            word.islower()
            and word.endswith("ed")
            and not word.endswith("eed")
            and words[index - 1] not in _BEFORE_NOUNS
        ):
            forms = [word[:-3] + "y"] if word.endswith("ied") else []
            forms += [word[:-1], word[:-2], *([word[:-3]] if word[-3:-2] == word[-4:-3] else [])]
            return next(((index, form) for form in forms if len(form) > 2 and is_word(form)), None)
    return None
