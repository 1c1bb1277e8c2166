# The default text-only network, into French.
corpus: multi30k
tables:
  networks_fr: {systems: [ovc_t], targets: [fr], sets: [val, test_2017_flickr], metrics: [bleu]}
