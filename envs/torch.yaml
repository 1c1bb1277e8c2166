# Detection, word vectors and the neural and joined systems. Conda picks a CUDA build where it finds a GPU.
channels:
  - conda-forge
dependencies:
  - python=3.12
  - matplotlib-base>=3.9
  - numba>=0.61
  - numpy>=2
  - pillow>=11
  - pyarrow>=18
  - pydantic>=2.9
  - pytorch>=2.11
  - regex
  - sacrebleu>=2.5,<3
  - safetensors>=0.5
  - sentencepiece>=0.2
  - timm>=1
  - torchvision
  - transformers>=5
