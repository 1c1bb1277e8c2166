"""Objects found by OWL-ViT (Minderer et al. 2022), which looks for whatever names it is given.

Each patch of the picture proposes one box, and scores it against every name. An object's features
are the vector of the patch that proposed it.
"""

import torch
from PIL import Image
from torch import Tensor
from torchvision.ops import box_convert, nms
from torchvision.transforms.functional import normalize, to_tensor

from groundmt.runtime import InputError
from groundmt.runtime.pretrained import load_pretrained
from groundmt.storage.schemas.pictures import Objects
from groundmt.vision.extractor import Extractor
from groundmt.vision.networks.regions import as_row
from groundmt.vision.selection import keep_objects

_CLIP_MEAN = [0.48145466, 0.4578275, 0.40821073]
_CLIP_DEVIATION = [0.26862954, 0.26130258, 0.27577711]
_FREQUENCY_WEIGHT = 0.5
"""The weight of a noun's log frequency. Without it, "skateboarder" would beat "man"."""
_MAX_OVERLAP = 0.4  # This IoU, _FREQUENCY_WEIGHT and _NAMES_PER_BOX were chosen on val.
_NAMES_PER_BOX = 3
"""A second man may still be kept as a "person". Names further down the list are mostly wrong."""


class OwlNetwork:
    """OWL-ViT, as a `RegionSource` that looks for the extractor's nouns."""

    def __init__(self, extractor: Extractor, device: str) -> None:
        if not extractor.nouns:
            raise InputError("The detector owl has no nouns to look for.")
        self._extractor, self._device = extractor, device
        self._network = load_pretrained("OwlViTForObjectDetection", extractor.model, device)
        self._names = [noun for noun, _ in extractor.nouns]
        self._queries = self._embed_names()
        # Add-one smoothing, so that a name that no caption has can still be found.
        counts = 1 + torch.tensor([count for _, count in extractor.nouns], device=device)
        self._priors = _FREQUENCY_WEIGHT * (counts / counts.sum()).log()

    @torch.inference_mode()
    def _embed_names(self) -> Tensor:
        """The names' embeddings, [1, names, width]. `forward` would redo them for each picture."""
        tokenizer = load_pretrained("AutoTokenizer", self._extractor.model)
        text = tokenizer(self._names, padding=True, truncation=True, return_tensors="pt")
        model = self._network.owlvit
        states = model.text_model(**{key: ids.to(self._device) for key, ids in text.items()})
        return torch.as_tensor(model.text_projection(states.pooler_output))[None]

    def prepare(self, picture: Image.Image) -> Tensor:
        """The picture, squeezed into a square and normalised as for CLIP."""
        square = picture.resize((self._extractor.size,) * 2, Image.Resampling.BICUBIC)
        return torch.as_tensor(normalize(to_tensor(square), _CLIP_MEAN, _CLIP_DEVIATION))

    def __call__(self, images: list[str], pixels: Tensor) -> list[Objects]:
        """Each picture's most confident objects, with frequent nouns preferred."""
        network = self._network
        grid, _ = network.image_embedder(pixels.to(self._device), interpolate_pos_encoding=True)
        patches = grid.flatten(1, 2)
        logits, _ = network.class_predictor(patches, self._queries)
        centred = network.box_predictor(patches, grid, interpolate_pos_encoding=True)
        boxes = box_convert(centred, "cxcywh", "xyxy").clamp(0, 1)
        return list(map(self._objects, images, logits + self._priors, boxes, patches))

    def _objects(self, image: str, logits: Tensor, boxes: Tensor, patches: Tensor) -> Objects:
        """logits is [patches, names], boxes is [patches, 4], and patches is [patches, width]."""
        distinct = nms(boxes, logits.amax(1), _MAX_OVERLAP)
        best, names = logits[distinct].topk(min(_NAMES_PER_BOX, len(self._names)))
        ranked, order = best.flatten().sort(descending=True, stable=True)
        regions = distinct[order // best.shape[1]]
        labels = [self._names[name] for name in names.flatten()[order].tolist()]
        kept = keep_objects(labels, self._extractor, regions.tolist())
        scores, chosen = ranked[kept].sigmoid().tolist(), regions[kept]
        return as_row(image, [labels[i] for i in kept], scores, boxes[chosen], patches[chosen])
