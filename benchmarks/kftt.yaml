# The Kyoto Free Translation Task, as raw Japanese and English. `data` is the folder that holds kftt/.
# It is Neubig's split of NICT's corpus of Wikipedia's articles on Kyoto.
corpus: kftt
corpora:
  kftt:
    source: ja
    target: en
    text: kftt/{split}.{lang}
    tokenizer: raw
    val: tune
    extraction: {shards: 16}
