# t5-small is fine-tuned on raw text, and then scored on the tokens of ovc_t. See docs/quality.md.
corpus: multi30k_raw
seeds: [1]
systems:
  t5: {extends: ovc_t, pretrained: google-t5/t5-small, train_on: {train: 0.5}, search: {beam: 4}}
  t5_tuned: {model: results/multi30k_raw/en-de/models/t5/seed1, search: {beam: 4}}
corpora:
  multi30k_moses:
    origin: multi30k
    source: en
    target: de
    text: multi30k/data/task1/raw/{split}.{lang}.gz
    tokenizer: moses
    tests: [test_2017_flickr]
    sets: {commute: {contrastive: commute/en-de}}
    tables:
      pretrained: {systems: [ovc_t, t5_tuned], metrics: [bleu, chrf], baseline: ovc_t}
      ambiguity: {systems: [ovc_t, t5_tuned], sets: [commute], metrics: [contrastive]}
