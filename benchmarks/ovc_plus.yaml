# The runs on val from which ovc_plus and its twin were chosen.
corpus: multi30k_photos
detector: detr
systems:
  twin_lv: {extends: ovc_t_degraded, objective: {vision_weighted: true, beta: 0.3}}
  siglip: {extends: ovc_degraded, network: {regions: siglip}}
  siglip_standardized:
    {extends: siglip, network: {standardize_features: true, feature_dropout: 0.5}}
  siglip_selective: {extends: siglip_standardized, network: {fusion: selective}}
tables:
  choosing:
    systems:
      [ovc_t_degraded, twin_lv, ovc_lm_lv_degraded, siglip, siglip_standardized, siglip_selective,
       ovc_plus_degraded]
    on_val: true
    metrics: [bleu]
