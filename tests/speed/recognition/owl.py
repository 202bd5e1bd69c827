"""OWL-ViT, zero-shot: how well each name fits the target in a crop."""

import hashlib
from functools import cache

import numpy as np
import torch

from benchmark.vision import loading
from benchmark.vision.detector import MODEL, REVISION

BATCH = 8
# Names in the real apartments that are not plain English, and would otherwise count against them.
SPELLED_OUT = {
    "choppingboard": "chopping board",
    "kitchenCupboard": "kitchen cupboard",
    "setupbox": "set-top box",
    "sponge_dish": "dish sponge",
}


class Owl:
    """Keeps what it saw in each crop in `folder`, so that a later run pays only for crops that changed."""

    def __init__(self, folder):
        self._folder = folder
        self._processor, self._model = loading.load(
            "OwlViTForObjectDetection", MODEL, revision=REVISION, dtype="float32"
        )
        self._query = cache(self._embed_name)

    def scores(self, crops):
        """For each crop, the logit of each of its room's groups, at the boxes that best fit the target."""
        unseen = [crop for crop in crops if not self._path(crop).exists()]
        for first in range(0, len(unseen), BATCH):
            self._look(unseen[first : first + BATCH])
        scores = []
        for crop in crops:
            names = [crop.group, *crop.others]
            features = torch.from_numpy(np.load(self._path(crop)))
            queries = torch.cat([self._query(name) for name in names])
            logits, _ = self._model.class_predictor(features[None], queries[None])
            scores.append(dict(zip(names, logits[0].amax(dim=0).tolist(), strict=True)))
        return scores

    def _path(self, crop):
        key = f"{MODEL} {crop.box}".encode() + crop.picture.tobytes()
        return self._folder / f"{hashlib.sha256(key).hexdigest()}.npy"

    def _embed_name(self, group):
        prompt = f"a photo of a {SPELLED_OUT.get(group, group).replace('_', ' ')}"
        tokens = self._processor.tokenizer([prompt], return_tensors="pt")
        clip = self._model.owlvit
        return clip.text_projection(clip.text_model(**tokens).pooler_output)

    def _look(self, crops):
        pictures = [crop.picture for crop in crops]
        pixels = self._processor.image_processor(pictures, do_resize=False, return_tensors="pt").pixel_values
        grid, _ = self._model.image_embedder(pixels, interpolate_pos_encoding=True)
        features = grid.flatten(1, 2)
        boxes = self._model.box_predictor(features, grid, interpolate_pos_encoding=True)
        for crop, its_features, its_boxes in zip(crops, features.numpy(), boxes.numpy(), strict=True):
            fits = overlaps(its_boxes, np.array(crop.box))
            np.save(self._path(crop), its_features[fits >= 0.8 * fits.max()])


def overlaps(found, box):
    """IoU of boxes given by centre and size with one given by its corners."""
    centers, sizes = found[:, :2], found[:, 2:]
    shared = np.minimum(centers + sizes / 2, box[2:]) - np.maximum(centers - sizes / 2, box[:2])
    area = shared.clip(0).prod(axis=1)
    return area / (sizes.prod(axis=1) + (box[2:] - box[:2]).prod() - area)
