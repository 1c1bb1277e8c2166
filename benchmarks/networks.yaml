# The text-only networks at their full size.
corpus: multi30k
tables:
  networks: &networks
    {systems: [ovc_t, ovc_t_transformer], sets: [val, test_2017_flickr], metrics: [bleu]}
  networks_fr: {<<: *networks, systems: [ovc_t], targets: [fr]}
