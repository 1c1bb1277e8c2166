# Faster R-CNN. detectron2 is compiled against one PyTorch, so it has an environment of its own.
channels:
  - conda-forge
dependencies:
  - python=3.12
  - detectron2>=0.6
  - numpy
  - pillow
  - pyarrow>=18
  - pydantic>=2.9
  - safetensors>=0.5
  - torchvision
