# A model small enough to run all the OVC paper's tables in under two CPU hours, features apart.
corpus: multi30k_photos
detector: detr
network: {embedding: 64, hidden: 128, embedding_dropout: 0.15, state_dropout: 0.1}
training: {epochs: 6, learning_rate: 0.007}
vision: {resnet_size: 160}
search: {beam: 4}
systems: {ovc_hm: {network: {hard_masking: true}}}
