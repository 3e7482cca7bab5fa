# The DyCo-CL paper's protocol: pre-train on the training part without labels, then fine-tune on a
# few of its frames. What is not stated has a recipe's default.
extends: parts/small
settings:
  shots: 1
  finetuning: {batch_size: 64, fuzzy_share: 0}
  full:
    pretraining: {epochs: 50, batch_size: 512}
    finetuning: {epochs: 100}
  quick:
    frames_per_cell: 100
    pretraining:
      steps: 200
      batch_size: 128
      optimiser: muon
      learning_rate: 5e-3
      key_momentum: 0.9
      projector_width: 64
      projection_width: 32
    finetuning: {steps: 200}
