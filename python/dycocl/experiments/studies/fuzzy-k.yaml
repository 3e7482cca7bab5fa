title: The number of classes that the penalty compares
extends: parts/supervised
variants:
  ThreeStream: {network: threestream}
  DyCo-CL: {network: paper}
sweep:
  setting: finetuning.fuzzy_top_k
  values: [2, 3, 4, 5]
against: value
columns: [accuracy, ambiguous, calibration_error]
figures: [sweep]
