"""Source degradation: a word that can be seen in the picture becomes a mask, such as <people>.

Start with `masking.py`. Which words are masked comes from Flickr30K Entities (`entities.py`,
`mentions.py`), or else is guessed by the masker (`masker.py`).
"""
