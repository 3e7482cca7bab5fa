# The shipped paper-sized model, with the classes of RadioML 2016.10a. It sees no genuine frame.
size: paper
frame_length: 128
data: replica
start_from: ../runs/replica-128-start.safetensors  # train that recipe first
seed: 2
snr_db: [-14, 16]  # lower labels hold little but noise

pretraining:
  steps: 0

finetuning:
  steps: 3000
  batch_size: 256
  optimiser: muon
  learning_rate: 2.5e-3
  weight_decay: 0.05
  warm_up: 0.03
  # Labels are unlimited and no frame comes twice, so there is nothing to overfit.
  backbone_rate_ratio: 1
  augment: false

embedding:
  steps: 0

calibration_frames: 10000
