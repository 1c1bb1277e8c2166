# `groundmt check` reads the corpus and says what it found. `groundmt run` trains and scores, and
# `groundmt run report` writes results/mine/report.html.
corpus: mine
corpora:
  mine:
    source: en
    target: de
    # Raw text, one sentence a line, in corpus.en and corpus.de. Val and test are split off.
    text: corpus.{lang}

    # If you have train.en, val.en, test.en and so on, write this in its place:
    # tokenizer: raw

    # Or, for one file with both languages (.tsv, .csv, .xlsx, .jsonl, .parquet, .tmx):
    # file: corpus.tsv
    # columns: {source: 2, target: 3}  # If its header does not name the languages.

    # With pictures, this table asks whether they help. docs/tutorial.md says how to read it.
    # pictures: photos
    # image_list: corpus.images  # Each line's picture. A `file` has a column `image` instead.
    # tables: {compare: {systems: [ovc_t, ovc], seeds: [1, 2, 3], metrics: [bleu, shuffled_bleu]}}

# What people change first, with the defaults. docs/settings.md has every key.
# seeds: [1]  # With [1, 2, 3], the tests of significance also cover the variation between seeds.
# device: auto  # Or cpu, or cuda.
# tables: {compare: {systems: [btg, ovc_t, joined_t]}}  # btg alone is by far the quickest.
# search: {beam: 8}

# A small preset for a first try: minutes on a laptop, for up to some 30,000 pairs.
# Its network is weaker than the default one. Remove the # from these three lines:
# network: {subwords: 2000, embedding: 64, hidden: 128, embedding_dropout: 0.1, state_dropout: 0.1}
# training: {epochs: 4, learning_rate: 0.007}
# rescoring: {nbest: 50}
