# Is the filler's twin the stronger of the two text-only systems for a degraded source?
corpus: multi30k_held_out
tables:
  twins: {systems: [filled_t_degraded, ovc_t_degraded], metrics: [bleu], first_as_baseline: true}
