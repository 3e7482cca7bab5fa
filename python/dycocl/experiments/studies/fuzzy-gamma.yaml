title: The weight of the penalty
extends: parts/supervised
variants:
  ThreeStream: {network: threestream}
  DyCo-CL: {network: paper}
sweep:
  setting: finetuning.fuzzy_share
  values: [0, 0.001, 0.01, 0.1, 1]  # gamma is this share of the first cross-entropy
against: value
columns: [accuracy, ambiguous, calibration_error]
figures: [sweep]
