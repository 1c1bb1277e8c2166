"""A pretrained translation model from transformers, in place of our subwords and backbone.

`subwords.py` gives its tokeniser's pieces our ids, `languages.py` finds what tells it the language
pair, and `network.py` puts our fusion layer between its encoder and its decoder.
"""
