title: The pre-trained encoder's local Lipschitz constant
extends: parts/few-shot
settings: {finetuning: null}
variants:
  DyCo-CL: {}
  No consistency loss: {pretraining: {consistency_weight: 0}}
  Global attention: {sizes: {window: 16}}  # all the tokens of a frame of 128
  MoCo: {pretraining: {method: moco}}
  Untrained: {pretraining: null}
measures: [smoothness]
columns: [lipschitz, isotropic, isotropic_share]
