# The OVC paper's Table 2 En-De on the held-out photos, with a row for the authors' form of L_m.
corpus: multi30k_held_out_photos
systems:
  ovc_hinge_degraded: {extends: ovc_degraded, objective: {masking_loss: hinge}}
tables:
  table2:
    systems:
      [ovc_t_degraded, ovc_i_degraded, ovc_degraded, ovc_hm_degraded, ovc_lm_degraded,
       ovc_hinge_degraded, ovc_lv_degraded, ovc_lm_lv_degraded]
    on_val: false
    seeds: [1]
    repeated: [ovc_t_degraded, ovc_degraded, ovc_lm_degraded, ovc_hinge_degraded]
  # The paper's findings are about steps from plain OVC.
  steps:
    systems:
      [ovc_degraded, ovc_i_degraded, ovc_hm_degraded, ovc_lm_degraded, ovc_hinge_degraded,
       ovc_lv_degraded, ovc_lm_lv_degraded]
    repeated: [ovc_degraded, ovc_lm_degraded, ovc_hinge_degraded]
    first_as_baseline: true
    metrics: [bleu, recovery]
