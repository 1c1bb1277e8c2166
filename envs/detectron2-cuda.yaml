# detectron2.yaml for a run that asks for a GPU. The last line rules out a CPU build.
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
  - detectron2=*=cuda*
