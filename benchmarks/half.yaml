# A text-only network that is about half as wide as the default, on all of Multi30K.
network: {subwords: 6000, embedding: 192, hidden: 256, embedding_dropout: 0.25, state_dropout: 0.2}
training: {learning_rate: 0.003}
corpus: multi30k
tables: {compare: {sets: [test_2017_flickr], baseline: btg}}
