# t5-small, fine-tuned on half of Multi30K's raw text. See docs/quality.md.
corpus: multi30k_raw
seeds: [1]
systems:
  t5: {extends: ovc_t, pretrained: google-t5/t5-small, train_on: {train: 0.5}, search: {beam: 4}}
tables:
  t5: {systems: [t5], sets: [test_2017_flickr], metrics: [bleu, chrf]}
