"""Every setting, the two presets, and the rules by which one setting overrides another."""

import difflib
import math
import tomllib
from collections.abc import Iterable, Mapping
from dataclasses import Field, dataclass, field, fields, replace
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from qgen.errors import QgenError

Number = TypeVar("Number", int, float)
Overrides = Mapping[str, Any]  # From "section.key", or a bare key, to its value.


def _within(default: Number, low: float, high: float = math.inf) -> Number:
    return field(default=default, metadata={"range": (low, high)})


def _one_of(*choices: str) -> str:
    return field(default=choices[0], metadata={"choices": choices})


@dataclass(frozen=True)
class DataSettings:
    """Fixed by `preprocess`."""

    tokenizer: str = _one_of("pieces", "words")
    vocabulary_size: int = _within(16_000, 10, 1_000_000)
    vectors: str = ""
    split: str = _one_of("standard", "du")


@dataclass(frozen=True)
class ModelSettings:
    """Fixed when a model is first trained."""

    architecture: str = _one_of("compact", "paper")
    window: int = _within(64, 8, 2000)
    surroundings: int = _within(12, 0, 2000)
    shortlist: int = _within(2000, 0)
    embedding_width: int = _within(256, 2, 4096)
    feature_width: int = _within(32, 1, 1024)
    width: int = _within(256, 8, 4096)
    encoder_layers: int = _within(2, 1, 8)
    tags: bool = True
    self_attention: bool = True
    copy: str = _one_of("max", "sum", "none")
    forms: bool = False
    freeze_vectors: bool = True
    picker_width: int = _within(96, 2, 1024)
    teacher: bool = False


@dataclass(frozen=True)
class TrainSettings:
    init: str = ""
    seed: int = _within(1, 0, 2**32 - 1)
    batch_size: int = _within(64, 1)
    most_positions: int = _within(8192, 1)
    epochs: int = _within(12, 1)
    max_steps: int = _within(0, 0)
    max_minutes: float = _within(0.0, 0)
    optimizer: str = _one_of("soap", "adamw", "sgd")
    learning_rate: float = _within(5e-3, 1e-9, 100)
    fine_tuning_factor: float = _within(0.15, 1e-6, 100)
    momentum: float = _within(0.9, 0, 0.999)
    weight_decay: float = _within(0.1, 0, 10)
    schedule: str = _one_of("linear", "halving", "plateau")
    warmup: float = _within(0.03, 0, 0.9)
    halve_from: int = _within(8, 1)
    halve_every: int = _within(2, 1)
    loss_per: str = _one_of("token", "question")
    clip: float = _within(1.0, 1e-6)
    dropout: float = _within(0.2, 0, 0.9)
    piece_dropout: float = _within(0.1, 0, 0.9)
    label_smoothing: float = _within(0.05, 0, 0.9)
    parse_weight: float = _within(0.3, 0, 100)
    averaging: float = _within(0.995, 0, 0.99999)
    scheduled_sampling: float = _within(0.0, 0)
    patience: int = _within(6, 0)
    validation_size: int = _within(500, 1)
    validate_every: int = _within(0, 0)
    log_every: int = _within(10, 1)
    tensorboard: bool = False
    plot: bool = False


class Style(NamedTuple):
    """What the decoder is told of the question to come. 0 leaves novelty or overlap untold."""

    novelty: int = 0
    overlap: int = 0
    teacher: float = 0  # 0 for people and 1 for the teacher. Search can ask for a blend.


@dataclass(frozen=True)
class SearchSettings:
    """Stored with a model, and free to change when it is used."""

    beam: int = _within(4, 1, 200)
    n_best: int = _within(1, 1, 200)
    min_length: int = _within(4, 1, 200)
    max_length: int = _within(36, 2, 200)
    length_exponent: float = _within(1.0, 0, 5)
    tune_length: bool = True
    no_repeat: int = _within(3, 0, 10)
    repeat_penalty: float = _within(2.0, 0, 100)
    hide_answer: bool = True
    new_names: bool = True
    novelty: int = _within(0, 0, 4)
    overlap: int = _within(0, 0, 4)
    as_teacher: bool = False
    teacher_share: float = _within(0.0, 0, 1)
    quiz_novelty: int = _within(1, 0, 4)
    quiz_overlap: int = _within(4, 0, 4)
    quiz_as_teacher: bool = False

    @property
    def style(self) -> Style:
        return Style(teacher=1) if self.as_teacher else Style(self.novelty, self.overlap, self.teacher_share)


@dataclass(frozen=True)
class Settings:
    data: DataSettings = DataSettings()
    model: ModelSettings = ModelSettings()
    train: TrainSettings = TrainSettings()
    search: SearchSettings = SearchSettings()

    def flat(self) -> dict[str, Any]:
        """Every setting as an override."""
        return {f"{name}.{key}": value for name, part in vars(self).items() for key, value in vars(part).items()}

    def updated(self, overrides: Overrides) -> "Settings":
        parts = dict(vars(self))
        for name, value in normalised(overrides).items():
            section, key = name.split(".")
            parts[section] = replace(parts[section], **{key: value})
        settings = Settings(**parts)
        if settings.model.width % 8:
            raise QgenError(f"model.width is {settings.model.width}, and must be a multiple of 8.")
        if settings.model.forms and (settings.model.architecture != "compact" or settings.model.copy == "none"):
            raise QgenError("model.forms needs the compact preset, and a model that copies.")
        if settings.search.min_length > settings.search.max_length:
            raise QgenError("search.min_length is more than search.max_length. Change one of them.")
        if (settings.search.style.teacher or settings.search.quiz_as_teacher) and not settings.model.teacher:
            raise QgenError("This model had no teacher to write like. `qgen preprocess --teacher` gives it one.")
        return settings


PRESETS: dict[str, Overrides] = {
    "compact": {},
    "paper": {
        "data.tokenizer": "words",
        "data.vocabulary_size": 45_000,
        "model.architecture": "paper",
        "model.window": 400,
        "model.surroundings": 400,
        "model.shortlist": 0,
        "model.embedding_width": 300,
        "model.feature_width": 3,
        "model.width": 600,
        "train.most_positions": 4096,
        "train.epochs": 20,
        "train.optimizer": "sgd",
        "train.learning_rate": 0.1,
        "train.momentum": 0.8,
        "train.weight_decay": 0.0,
        "train.schedule": "halving",
        "train.warmup": 0.0,
        "train.loss_per": "question",
        "train.clip": 5.0,
        "train.dropout": 0.3,
        "train.piece_dropout": 0.0,
        "train.label_smoothing": 0.0,
        "train.averaging": 0.0,
        "train.validation_size": 128,
        "search.beam": 10,
        "search.min_length": 8,
        "search.max_length": 30,
        "search.tune_length": False,
        "search.repeat_penalty": 0.0,
    },
}


def preset(name: str) -> Settings:
    if name not in PRESETS:
        raise QgenError(f'There is no preset "{name}". Choose {" or ".join(PRESETS)}.')
    return Settings().updated(PRESETS[name])


def normalised(overrides: Overrides) -> dict[str, Any]:
    """The same overrides under their full names, each value checked and of its setting's type."""
    known = {f"{part.name}.{item.name}": item for part in fields(Settings) for item in fields(part.default)}  # type: ignore[arg-type]
    names = {name: name for name in known} | {name.split(".")[1]: name for name in known}
    result = {}
    for key, value in overrides.items():
        name = names.get(key.strip().replace("-", "_"))
        if name is None:
            nearest = difflib.get_close_matches(key, names, n=1, cutoff=0)[0]
            raise QgenError(f'There is no setting "{key}". Did you mean "{names[nearest]}"?')
        result[name] = _checked(name, known[name], value)
    return result


def _checked(name: str, setting: Field[Any], value: Any) -> Any:
    kind: type = type(setting.default)
    text = str(value).strip()
    if kind is bool:
        if text.lower() not in ("true", "false"):
            raise QgenError(f'{name} is "{value}", and must be true or false.')
        return text.lower() == "true"
    if kind is str:
        choices = setting.metadata.get("choices")
        if choices and text.lower() not in choices:
            raise QgenError(f'{name} is "{value}", and must be one of: {", ".join(choices)}.')
        return text.lower() if choices else text
    low, high = setting.metadata["range"]
    try:
        number = kind(text)
    except ValueError:
        number = math.nan
    if not low <= number <= high or number == math.inf:
        bounds = f"of at least {low}" if high == math.inf else f"from {low} to {high}"
        raise QgenError(f'{name} is "{value}", and must be a {"whole " * (kind is int)}number {bounds}.')
    return number


def gather_overrides(config: Path | None, assignments: Iterable[str], flags: Overrides) -> dict[str, Any]:
    """Merge a TOML file, then KEY=VALUE assignments, then the flags that were given. The later one wins."""
    merged: dict[str, Any] = {}
    if config:
        try:
            for name, value in tomllib.loads(config.read_text("utf-8-sig")).items():
                section = value if isinstance(value, dict) else None
                merged |= normalised(
                    {f"{name}.{k}": v for k, v in section.items()} if section is not None else {name: value}
                )
        except (OSError, ValueError, RecursionError, QgenError) as error:
            raise QgenError(f"{config}: {getattr(error, 'strerror', None) or error}") from error
    for assignment in assignments:
        key, equals, value = assignment.partition("=")
        if not equals:
            raise QgenError(f'--set takes KEY=VALUE, such as train.dropout=0.2, and was given "{assignment}".')
        merged |= normalised({key: value})
    return merged | normalised({key: value for key, value in flags.items() if value is not None})


def differences(before: Settings, after: Settings, sections: Iterable[str]) -> dict[str, str]:
    """Each setting of those sections that changed, with the change in words."""
    old, new = before.flat(), after.flat()
    return {
        name: f"{name} was {old[name]!r} and is now {new[name]!r}"
        for name in old
        if name.split(".")[0] in sections and old[name] != new[name]
    }
