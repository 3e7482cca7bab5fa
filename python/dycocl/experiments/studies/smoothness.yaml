title: The pre-trained encoder's local Lipschitz constant
extends: parts/few-shot
settings: {finetuning: null}
variants:
  DyCo-CL: {}
  No consistency loss: {pretraining: {consistency_weight: 0}}
  Global attention: {sizes: {frame_length: 128, window: 16}}  # all of such a frame's tokens
  MoCo: {pretraining: {method: moco}}
  Untrained: {pretraining: null}
measures: [smoothness]
columns: [lipschitz, isotropic, isotropic_share]
