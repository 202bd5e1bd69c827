from importlib.util import find_spec
from typing import Any

from scenes.base.errors import InputError

PACKAGES = ("torch", "transformers")


def is_installed() -> bool:
    return all(map(find_spec, PACKAGES))


def require_installed(user: str) -> None:
    if not is_installed():
        raise InputError(
            f"{user} needs PyTorch and Transformers, which are the `vision` extra. "
            'In a clone of Scout, run `uv sync --inexact --extra vision` or `pip install ".[vision]"`.'
        )


def use_one_core() -> None:
    """For each thread that runs a model, so that it leaves the other cores to other episodes."""
    import torch

    torch.set_num_threads(1)


def load(model_class: str, name: str, *, revision: str = "main", dtype: str = "auto") -> tuple[Any, Any]:
    """A processor and a model, from Hugging Face or a folder. No code that comes with the weights is run."""
    require_installed(name)
    import transformers

    options = {"revision": revision, "trust_remote_code": False}
    transformers.logging.disable_progress_bar()
    try:
        model = getattr(transformers, model_class).from_pretrained(name, dtype=dtype, **options)
        return transformers.AutoProcessor.from_pretrained(name, **options), model.requires_grad_(False)
    except (OSError, ValueError, ImportError) as error:
        cause = " ".join(str(error).split())
        raise InputError(f"Cannot load {name!r} as a folder or from Hugging Face. {cause:.400}") from error
