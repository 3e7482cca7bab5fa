# The shipped model for frames of 1024 samples.
size: compact
frame_length: 1024
seed: 1
snr_db: [0, 36]

pretraining:
  steps: 600
  batch_size: 128
  optimiser: muon
  learning_rate: 3e-3
  projector_width: 128
  projection_width: 64

finetuning:
  steps: 20000
  batch_size: 256
  optimiser: muon
  learning_rate: 5e-3
  weight_decay: 0.02
  warm_up: 0.01
  # Labels are unlimited and no frame comes twice, so there is nothing to overfit.
  backbone_rate_ratio: 1
  augment: false

embedding:
  steps: 900

calibration_frames: 50000
