# The Fuzzy Regularization paper's protocol: every training frame is labelled, from 0 dB up.
extends: parts/small
settings:
  lowest_snr_db: 0
  curve_points: 10
  finetuning: {backbone_rate_ratio: 1, augment: false, weight_decay: 0}
  full:
    finetuning: {epochs: 200, batch_size: 256, warm_up: 0.01}
  quick:
    frames_per_cell: 200
    width: 0.25
    finetuning: {steps: 300}
