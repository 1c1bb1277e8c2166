# Faster R-CNN. detectron2 is compiled against one PyTorch, so it has an environment of its own.
channels:
  - conda-forge
dependencies:
  - python=3.12
  - detectron2>=0.6
  - numpy>=2.4
  - pillow>=11.2.1
  - pyarrow>=20
  - pydantic>=2.11
  - safetensors>=0.5
  - torchvision
