# yaml-language-server: $schema=workflow/config.schema.json
#
# As it stands, this runs the demo. For real data: --config corpus=multi30k data=DIR
# Any stage's settings (docs/settings.md) may stand in a corpus, here at the top level, or in a
# system. A system wins over the top level, and the top level over the corpus.

corpus: demo

corpora:
  # Generated drawings and captions, whose masked words can be read only from the picture.
  demo:
    origin: demo
    source: en
    target: fr
    image_list: "{split}.images"
    pictures: pictures
    entities: entities
    detector: boxes
    vision: {shards: 2}
    network: {embedding: 64, hidden: 96, embedding_dropout: 0.0, state_dropout: 0.1}
    training: {epochs: 7, batch_tokens: 400, learning_rate: 0.005}
    tables:
      compare:
        systems:
          - btg
          - ovc_t
          - ovc_t_degraded
          - ovc_i_degraded
          - ovc_degraded
          - ovc_hm_degraded
          - ovc_lm_lv_degraded
        metrics: [bleu, chrf, ter, shuffled_bleu]

  # All of Multi30K's text. Without `data` it is downloaded.
  multi30k: &multi30k
    origin: multi30k
    source: en
    target: de
    text: multi30k/data/task1/tok/{split}.lc.norm.tok.{lang}
    tests: [test_2016_flickr, test_2017_flickr, test_2017_mscoco]
    image_list: multi30k/data/task1/image_splits/{split}.txt
    pictures: flickr30k-images
    entities: flickr30k-entities

  # The sentences whose photo is present, with a model of half the width for the smaller data.
  multi30k_photos:
    <<: *multi30k
    missing: drop
    tests: [test_2016_flickr]
    network: {subwords: 4000, embedding: 128, hidden: 256}
    training: {epochs: 15, batch_tokens: 600, learning_rate: 0.002}
    tables:
      compare:
        systems: [btg, ovc_t, ovc_t_degraded, ovc_degraded, ovc_lm_lv_degraded]
        sets: [val, test_2016_flickr]
        metrics: [bleu, chrf, ter, shuffled_bleu]

systems:
  btg: {kind: btg}

  # The OVC paper's variants.
  ovc: {}
  ovc_t: {network: {regions: none}}
  ovc_i: {network: {regions: image}}
  ovc_hm: {network: {hard_masking: true}}
  ovc_lm: {objective: {masking_loss: paper}}
  ovc_lv: {objective: {vision_weighted: true}}
  ovc_lm_lv: {extends: ovc_lm, objective: {vision_weighted: true}}

  # The same, on sources whose visible words are masked.
  ovc_degraded: {extends: ovc, degraded: true}
  ovc_t_degraded: {extends: ovc_t, degraded: true}
  ovc_i_degraded: {extends: ovc_i, degraded: true}
  ovc_hm_degraded: {extends: ovc_hm, degraded: true}
  ovc_lm_degraded: {extends: ovc_lm, degraded: true}
  ovc_lv_degraded: {extends: ovc_lv, degraded: true}
  ovc_lm_lv_degraded: {extends: ovc_lm_lv, degraded: true}
