# Stages that need no neural network: text, tables, and the whole phrase-based system.
channels:
  - conda-forge
dependencies:
  - python=3.12
  - jinja2>=3.1
  - matplotlib-base>=3.9
  - huggingface_hub
  - numba>=0.61
  - numpy>=2
  - pandas>=2.2
  - pillow>=11
  - pooch>=1.8
  - pyarrow>=18
  - pydantic>=2.9
  - python-duckdb>=1.5
  - regex
  - sacrebleu>=2.5,<3
  - sacremoses
  - safetensors>=0.5
  - scikit-learn>=1.6
  - scipy>=1.14
  - snowballstemmer>=2.2,<3
  - spacy>=3.8
  - jieba
