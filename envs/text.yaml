# Stages that need no neural network: text, tables, and the whole phrase-based system.
channels:
  - conda-forge
dependencies:
  - python=3.12
  - jinja2>=3.1
  - matplotlib-base>=3.9
  - huggingface_hub>=1.3
  - numba>=0.64
  - numpy>=2.4
  - pandas>=2.3.3
  - pillow>=11.2.1
  - pooch>=1.8
  - pyarrow>=20
  - pydantic>=2.11
  - python-duckdb>=1.5
  - regex>=2024
  - sacrebleu>=2.5,<3
  - sacremoses  # conda-forge has only 0.0.53.
  - safetensors>=0.5
  - scikit-learn>=1.6
  - scipy>=1.15
  - snowballstemmer>=2.2,<3
  - spacy>=3.8.2
  - jieba>=0.42
