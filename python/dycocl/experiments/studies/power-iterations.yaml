title: The number of power iterations
extends: parts/few-shot
variants: {DyCo-CL: {}}
sweep:
  setting: pretraining.power_iterations
  values: [1, 2, 5]
against: value
figures: [sweep]
