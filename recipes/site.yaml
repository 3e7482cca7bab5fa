# A model with your own classes. Copy this file, and set `captures` to a folder that has a
# subfolder of recordings for each class, and any number of unlabelled recordings beside them.
captures: captures
size: compact
frame_length: 1024
start_from_shipped: true

pretraining:
  method: halves  # with few labels it beats dyco
  steps: 60
  batch_size: 64
  learning_rate: 1e-4
  projector_width: 128
  projection_width: 64

finetuning:
  steps: 400
  batch_size: 64
  learning_rate: 2e-3

embedding:
  steps: 60

calibration_frames: 1000
