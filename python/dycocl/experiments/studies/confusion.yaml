title: Confusion and t-SNE at 10 dB, from one shot
extends: parts/few-shot
variants:
  DyCo-CL: {}
  MoCo: {pretraining: {method: moco}}
measures: [scores, map]
focus: {snr_db: 10}
figures: [confusion, map]
