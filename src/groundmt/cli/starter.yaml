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

    # With pictures, name each line's in a list (or in `columns: {image: ...}`), and add systems:
    # pictures: photos
    # detector: owl  # Names objects by your captions' nouns, where the default knows 80 classes.
    # image_list: corpus.images
    # tables: {compare: {systems: [btg, ovc_t, ovc, joined]}}
