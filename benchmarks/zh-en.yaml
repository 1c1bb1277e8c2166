# Chinese-English news, as a user's own corpus. `data` is the folder that holds zh-en/.
corpus: zh-en
corpora:
  zh-en:
    source: zh
    target: en
    text: zh-en/{split}.{lang}
    references: ["zh-en/{split}.{lang}.ref2"]
    val: dev
