title: The radius of the adversarial view
extends: parts/few-shot
variants: {DyCo-CL: {}}
sweep:
  setting: pretraining.radius
  values: [0.0088, 0.0177, 0.0265, 0.0354, 0.0442, 0.3]
  # The paper's 0.1 to 0.5 on frames of unit power, and then its 0.3 on frames of unit norm.
against: value
figures: [sweep]
