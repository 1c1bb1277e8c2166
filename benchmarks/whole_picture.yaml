# The filler with the whole picture as its only view. It replaces the results of the table gain.
corpus: multi30k_held_out
vision: {views: {grid: 0}}
tables: {gain: {metrics: [bleu]}}
