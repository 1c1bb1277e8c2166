# t5-small reads and learns from raw text, and is then scored on Multi30K's lower-cased tokens.
corpus: multi30k_raw
seeds: [1]
search: {beam: 4}
systems:
  t5: {extends: ovc_t, pretrained: google-t5/t5-small, train_on: {train: 0.5}}
  t5_untrained: {extends: t5, training: {epochs: 0}}
  tuned: {model: results/multi30k_raw/en-de/models/t5/seed1}
  as_it_is: {model: results/multi30k_raw/en-de/models/t5_untrained/seed1}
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
      pretrained: {systems: [as_it_is, tuned], metrics: [bleu, chrf], baseline: as_it_is}
      ambiguity: {systems: [as_it_is, tuned], sets: [commute], metrics: [contrastive]}
