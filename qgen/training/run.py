"""Set a run up, from nothing, from a model or from its own checkpoint, and see it through."""

import time
from collections.abc import Callable
from contextlib import nullcontext
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np
import torch

from qgen.bundle import Bundle, find_model, fingerprints, load_bundle
from qgen.config import Overrides, Settings, differences, normalised
from qgen.devices import Compute
from qgen.distributed import Team, joined_team
from qgen.errors import QgenError
from qgen.features.lexicon import build_lexicon
from qgen.features.windows import Window, cut_windows
from qgen.preprocess.prepared import Prepared, open_prepared
from qgen.records import Example
from qgen.storage import locked, refuse_overwriting_inputs
from qgen.training.checkpoints import BEST, LAST, RUN_FILES, Checkpoint, Position, load_checkpoint
from qgen.training.dataset import Dataset
from qgen.training.fitting import fitted
from qgen.training.journal import Journal, Listener, check_extras
from qgen.training.learner import Learner
from qgen.training.loop import Loop
from qgen.training.starting import fresh_network
from qgen.training.syntax import Parser, Treebank
from qgen.training.validation import Validator

_BUDGET = ("max_steps", "max_minutes", "epochs", "patience")
_FREE_ON_RESUME = (*_BUDGET, "log_every", "tensorboard", "plot")
_FREE_ON_INIT = ("model.window", "model.surroundings", "model.freeze_vectors")


@dataclass(frozen=True)
class Job:
    data: Path
    out: Path
    overrides: Overrides = field(default_factory=dict)
    resume: bool = False
    overwrite: bool = False


def train(
    job: Job,
    compute: Compute,
    listener: Listener = lambda event: None,
    should_stop: Callable[[], bool] = lambda: False,
) -> Position:
    """Train until the budget is spent, or save and return once `should_stop`."""
    began = time.monotonic()
    if job.resume and job.overwrite:
        raise QgenError("--resume keeps a run and --overwrite replaces it. Give one of them.")
    prepared = open_prepared(job.data)
    with joined_team(compute.device) as team, locked(job.out, "train") if team.leads else nullcontext():
        loop = _set_up(job, prepared, compute, team, listener)
        try:
            loop.run(should_stop, began)
        finally:
            if loop.journal:
                loop.journal.close()
    return loop.position


def _set_up(job: Job, prepared: Prepared, compute: Compute, team: Team, listener: Listener) -> Loop:
    overrides, digest = normalised(job.overrides), prepared.digest()
    if not job.resume and not job.overwrite and any((job.out / name).exists() for name in (LAST, BEST)):
        raise QgenError(f"{job.out}: already holds a run. Pass --resume, --overwrite or another --out.")
    checkpoint = load_checkpoint(job.out / LAST) if job.resume and (job.out / LAST).exists() else None
    if job.resume and not checkpoint and (job.out / BEST).exists():
        raise QgenError(f"{job.out}: holds a model but no {LAST} to resume. Pass --overwrite or another --out.")
    examples = prepared.training_examples()
    if checkpoint:
        bundle, position = _resumed(checkpoint, overrides, digest, job), checkpoint.position
        windows = list(cut_windows(examples, bundle.tokenizer, bundle.settings.model))
    else:
        (bundle, windows), position = _begun(prepared, overrides, examples, job.out), Position()
    settings = bundle.settings
    check_extras(settings)
    treebank = Treebank(prepared.parses(), windows) if prepared.has_parses and settings.train.parse_weight else None
    dataset = Dataset(examples, windows, bundle, treebank)
    validator = Validator(prepared.examples("dev"), settings.train.validation_size, compute)
    torch.manual_seed(settings.train.seed)
    parser = Parser(settings.model.width, len(treebank.labels)) if treebank else None
    # Under torchrun, every process has read the folder once this returns.
    learner = Learner(bundle, compute, team, parser)
    if checkpoint:
        learner.restore(checkpoint.learner)
    loop = Loop(learner, dataset, validator, position, job.out, digest, None)
    if team.leads:
        if not checkpoint:
            for path in [
                *(job.out / name for name in RUN_FILES[::-1]),
                *job.out.glob("tensorboard/events.*"),
            ]:
                path.unlink(missing_ok=True)
            loop.save()
        for path in job.out.glob(".*.pt.*.partial"):  # Left by a run that was killed while it saved.
            path.unlink()
        loop.journal = Journal(job.out, settings, position.step, listener)
        loop.journal.say(_opening(learner, position, len(examples), prepared))
    return loop


def _opening(learner: Learner, position: Position, examples: int, prepared: Prepared) -> str:
    init = learner.settings.init
    if position.step:
        action = f"Resuming from step {position.step}"
    elif init:
        action = f"Fine-tuning {'the shipped model' if init == 'default' else init}"
    else:
        action = "Training a new model"
    size = sum(weight.numel() for weight in learner.network.parameters() if weight.requires_grad)
    data = f"{examples:,} examples" + (" of the sample" if prepared.is_sample else "")
    return f"{action} on {data}: {size / 1e6:.1f}M trainable parameters, {learner.compute}."


def _resumed(checkpoint: Checkpoint, overrides: Overrides, digest: str, job: Job) -> Bundle:
    if digest != checkpoint.data_digest:
        raise QgenError(
            f"{job.out}: this run was trained on other data than {job.data} holds. "
            "Give its own --data, or start a new run from its model with --init."
        )
    before = checkpoint.bundle.settings
    after = before.updated(overrides)
    changes = differences(before, after, ("data", "model", "train"))
    if refused := [change for name, change in changes.items() if name.split(".")[1] not in _FREE_ON_RESUME]:
        raise QgenError(f"{job.out}: cannot resume, since {'; '.join(refused)}. Only the budget may change.")
    if any(name.split(".")[1] in _BUDGET for name in changes):
        checkpoint.position.finished = False
    return replace(checkpoint.bundle, settings=after)


def _begun(prepared: Prepared, overrides: Overrides, examples: list[Example], out: Path) -> tuple[Bundle, list[Window]]:
    settings = prepared.settings.updated(overrides)
    seen = fingerprints(example.context for example in examples)
    if settings.train.init:
        path = find_model(settings.train.init)
        refuse_overwriting_inputs([out / BEST, out / LAST], [path])
        start = load_bundle(path)
        settings = _fine_tuning(start.settings, prepared, overrides)
        windows = list(cut_windows(examples, start.tokenizer, settings.model))
        return replace(start, settings=settings, seen=np.union1d(start.seen, seen)), windows
    if settings.model.teacher != prepared.settings.model.teacher:
        raise QgenError("model.teacher follows the data. Give or leave out --teacher in `qgen preprocess`.")
    if changes := differences(prepared.settings, settings, ("data",)):
        raise QgenError(f"{'; '.join(changes.values())}. Give data settings to `qgen preprocess`.")
    tokenizer, vectors = prepared.tokenizer(), prepared.vectors()
    settings = fitted(settings, {*overrides, *prepared.overrides}, examples, tokenizer)
    model = settings.model
    if vectors is not None and vectors.shape[1] != model.embedding_width:
        raise QgenError(f"model.embedding_width must be {vectors.shape[1]}, the width of the prepared vectors.")
    windows = list(cut_windows(examples, tokenizer, model))
    questions = [example.question or "" for example in examples]
    lexicon = build_lexicon(windows, questions, tokenizer, model)
    torch.manual_seed(settings.train.seed)
    network = fresh_network(model, tokenizer, lexicon, questions, vectors)
    return Bundle(settings, tokenizer, lexicon, network, seen), windows


def _fine_tuning(model: Settings, prepared: Prepared, overrides: Overrides) -> Settings:
    """The model keeps its tokenizer, sizes and search. Training takes the settings of the model's own preset."""
    given = {name: value for name, value in prepared.overrides.items() if name.startswith(("train.", "search."))}
    fresh = replace(prepared, preset=model.model.architecture, overrides={}).settings
    if prepared.settings.model.teacher and not model.model.teacher:
        raise QgenError("The data has a teacher's examples, and the model of --init had no teacher. Leave one out.")
    # Without the teacher's examples its style would wear away, and quizzes should follow the new questions.
    given = {"search.as_teacher": False, "search.teacher_share": 0, "search.quiz_as_teacher": False} | given
    settings = replace(model, train=fresh.train).updated(given).updated(overrides)
    changes = differences(model, settings, ("data", "model"))
    if refused := [change for name, change in changes.items() if name not in _FREE_ON_INIT]:
        raise QgenError(f"{'; '.join(refused)}, but --init keeps the model's own tokenizer and sizes.")
    return settings
