# Chinese-English news, as a user's own corpus. `data` is the folder that holds zh-en/.
# It stands in for the BTG paper's data, which is licensed.
corpus: zh-en
corpora:
  zh-en:
    source: zh
    target: en
    text: zh-en/{split}.{lang}
    references: ["zh-en/{split}.{lang}.ref2"]
    val: dev
