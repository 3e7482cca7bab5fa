title: The weight of the consistency loss
extends: parts/few-shot
variants: {DyCo-CL: {}}
sweep:
  setting: pretraining.consistency_weight
  values: [0, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9]
against: value
figures: [sweep]
