title: DyCo-CL without each of its parts
extends: parts/few-shot
variants:
  DyCo-CL: {}
  No dynamic consistency: {pretraining: {method: moco}}
  ResNet18 backbone: {ablations: [resnet18-backbone]}
  Concatenation in stage 1: {ablations: [concatenate-priors]}
  Concatenation in stage 2: {ablations: [concatenate-tokens]}
  Concatenation in both: {ablations: [concatenate-priors, concatenate-tokens]}
figures: [snr]
