"""The OVC system. docs/ovc.md explains the method, with the equation numbers used here.

Start with `network.py`, which joins one of the `backbones/` to a layer of `fusion.py`. Then read
`objectives/` for the losses, `training/` for the loop, and `search.py`. `model.py` is a trained
network with its subwords. `base.py` is what a network must do, as those of `pretrained/` and
`ensemble/` do too. `affine.py` and `output_layer.py` exist only for speed.
"""
