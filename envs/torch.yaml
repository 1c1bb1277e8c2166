# Detection, word vectors and the neural and joined systems.
channels:
  - conda-forge
dependencies:
  - python=3.12
  - jieba>=0.42
  - langcodes>=3.5
  - matplotlib-base>=3.9
  - numba>=0.64
  - numpy>=2.4
  - peft>=0.18
  - pillow>=11.2.1
  - pyarrow>=20
  - pydantic>=2.11
  - pytorch>=2.11
  - regex>=2024
  - sacrebleu>=2.5,<3
  - sacremoses
  - safetensors>=0.5
  - sentencepiece>=0.2
  - tensorboardx>=2.6.2.2
  - timm>=1.0.3
  - torchvision>=0.26
  - transformers>=5.1
  - pip
  - pip:  # conda-forge lacks it.
      - icu4py>=1.2
