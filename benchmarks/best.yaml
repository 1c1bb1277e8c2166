# Our best En-De systems with no outside data: two networks and their ensemble.
corpus: multi30k
systems:
  long_transformer:
    extends: ovc_t_transformer
    network: {subwords: 6000, embedding_dropout: 0.25, state_dropout: 0.25}
    training:
      {batch_tokens: 2500, optimizer: muon, weight_decay: 0.15, decay_only_matrices: true,
       subword_dropout: 0.05}
  narrow_gru:
    extends: ovc_t
    network:
      {subwords: 6000, embedding: 192, hidden: 256, shared_embeddings: true,
       embedding_dropout: 0.25, state_dropout: 0.25}
    training: {learning_rate: 0.003, weight_decay: 0.15}
  both: {ensemble: [long_transformer, narrow_gru]}
  joined_both: {extends: joined, ovc: both}
tables:
  best:
    systems: [long_transformer, narrow_gru, both]
    sets: [val, test_2016_flickr, test_2017_flickr]
    baseline: long_transformer
    metrics: [bleu, chrf]
