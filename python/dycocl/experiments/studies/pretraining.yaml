title: DyCo-CL beside training from scratch and plain MoCo
extends: parts/few-shot
seeds: 5
settings:
  quick:
    pretraining: {steps: 600}
variants:
  From scratch: {pretraining: null, finetuning: {backbone_rate_ratio: 1}}
  MoCo: {pretraining: {method: moco}}
  DyCo-CL: {}
  Halves: {pretraining: {method: halves}}
columns: [accuracy, best_accuracy]
figures: [snr]
