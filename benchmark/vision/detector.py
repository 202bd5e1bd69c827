"""OWL-ViT, a detector that is told in words what to find."""

import io
import os
import threading
from collections.abc import Sequence
from functools import cache
from typing import Any

from PIL import Image

from benchmark.vision import loading
from scenes.camera import Floats

MODEL, REVISION = "google/owlvit-base-patch32", "cbc355fb364588351c5d51c7f74465e8e7ec6f72"
SIZE_PX = 768  # as it was trained


class Detector:
    """It runs on the CPU, and threads may share it."""

    def __init__(self, name: str) -> None:
        self._processor, self._model = loading.load(
            "OwlViTForObjectDetection", name, revision=REVISION, dtype="float32"
        )
        import torch

        # Where the processor has bfloat16, it is over twice as quick. Boxes still need float32's precision.
        self._dtype = torch.bfloat16 if torch.cpu.get_capabilities().get("avx512_bf16") else torch.float32
        self._model.owlvit.vision_model.to(self._dtype)
        self._model.layer_norm.to(self._dtype)
        self._tokenizing = threading.Lock()

    def embed(self, names: Sequence[str]) -> Any:
        """The queries for `detect`."""
        with self._tokenizing:
            prompts = [f"a photo of a {name}" for name in names]
            tokens = self._processor.tokenizer(prompts, padding=True, truncation=True, return_tensors="pt")
        clip = self._model.owlvit
        return clip.text_projection(clip.text_model(**tokens).pooler_output)

    def detect(self, jpeg: bytes, queries: Any) -> tuple[Floats, Floats]:
        """Boxes as (x, y, width, height), centred and in shares of the picture, and their logits by query."""
        picture = Image.open(io.BytesIO(jpeg)).resize((SIZE_PX, SIZE_PX), Image.Resampling.BICUBIC)
        pixels = self._processor.image_processor(picture, do_resize=False, return_tensors="pt").pixel_values
        grid = self._model.image_embedder(pixels.to(self._dtype))[0].float()
        features = grid.flatten(1, 2)
        boxes = self._model.box_predictor(features, grid)
        logits, _ = self._model.class_predictor(features, queries[None])
        return boxes[0].double().numpy(), logits[0].double().numpy()


_loading, _loaded = threading.Lock(), cache(Detector)


def shared_detector() -> Detector:
    """Loaded once in a process. SCOUT_DETECTOR names a folder with the weights, for use offline."""
    with _loading:
        return _loaded(os.environ.get("SCOUT_DETECTOR") or MODEL)
