# The paper's model on owl's objects, beside its text-only twin.
corpus: multi30k_photos
tables:
  owl:
    systems: [ovc_t_degraded, ovc_degraded, ovc_lm_lv_degraded]
    baseline: ovc_t_degraded
    sets: [val, test_2016_flickr]
    metrics: [bleu, awareness, recovery]
