"""What all settings are built on. Start with `base.py`.

`shared.py` has the few that several packages read. All others lie with the package that reads them,
and `config/layers.py` puts them together.
"""
