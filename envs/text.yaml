# Stages that need no neural network: text, tables, and the whole phrase-based system.
channels:
  - conda-forge
dependencies:
  - python=3.12
  - matplotlib-base>=3.9
  - numba>=0.61
  - numpy>=2
  - pandas>=2.2
  - pillow>=11
  - pooch>=1.8
  - pyarrow>=18
  - pydantic>=2.9
  - python-duckdb>=1.5
  - sacrebleu>=2.5,<3
  - sacremoses
  - safetensors>=0.5
  - scikit-learn>=1.6
  - scipy>=1.14
  - spacy>=3.8
  - jieba
