# Our best En-De systems with no outside data. The table `best` suits a CPU, and `best_gpu` a GPU.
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

  r_drop_transformer:
    extends: long_transformer
    network: {embedding_dropout: 0.2, state_dropout: 0.2}
    objective: {r_drop: 3}
    training: {epochs: 70, batch_tokens: 4000}
  wide_transformer:
    extends: r_drop_transformer
    network:
      {embedding: 256, hidden: 256, feed_forward: 1024, embedding_dropout: 0.3, state_dropout: 0.3}
    objective: {r_drop: 5}
    training: {epochs: 60, learning_rate: 0.004}
  wide_gru:
    extends: narrow_gru
    network: {embedding: 256, hidden: 512, embedding_dropout: 0.3, state_dropout: 0.3}
    objective: {r_drop: 3}
    training: {epochs: 30, batch_tokens: 2000, subword_dropout: 0.05}
  all_three: {ensemble: [r_drop_transformer, wide_transformer, wide_gru]}
tables:
  best: &best
    systems: [long_transformer, narrow_gru, both]
    sets: [val, test_2016_flickr, test_2017_flickr]
    baseline: long_transformer
    metrics: [bleu, chrf]
  best_gpu:
    <<: *best
    systems: [r_drop_transformer, wide_transformer, wide_gru, all_three]
    baseline: r_drop_transformer
