"""Store a model as float16, with any search settings: python -m scripts.shrink_model ckpt.pt small.pt [KEY=VALUE]..."""

import sys
from dataclasses import replace
from pathlib import Path

from qgen.bundle import load_bundle, save_bundle
from qgen.config import gather_overrides

if __name__ == "__main__":
    bundle = load_bundle(Path(sys.argv[1]))
    settings = bundle.settings.updated(gather_overrides(None, sys.argv[3:], {}))
    save_bundle(replace(bundle, settings=settings), Path(sys.argv[2]), half=True)
