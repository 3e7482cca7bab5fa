# The first of the two runs that make replica-128.
size: paper
frame_length: 128
data: replica
seed: 1
snr_db: [-16, 18]  # lower labels hold only noise

pretraining:
  steps: 0

finetuning:
  steps: 2000
  batch_size: 256
  optimiser: muon
  learning_rate: 3e-3
  weight_decay: 0.05
  warm_up: 0.03
  # Labels are unlimited and no frame comes twice, so there is nothing to overfit.
  backbone_rate_ratio: 1
  augment: false

embedding:
  steps: 0

calibration_frames: 10000
