title: The label-free route, pre-trained on unlabelled replica frames
settings:
  network: compact
  split: null
  unlabelled: replica
  frames_per_cell: 100
  pretraining:
    method: halves
    optimiser: muon
    learning_rate: 5e-3
    weight_decay: 0.02
    warm_up: 0.03
    projector_width: 128
    projection_width: 32
  quick:
    pretraining: {steps: 1000}
  full:
    frames_per_cell: null
    pretraining: {steps: 50000, batch_size: 1024}
variants:
  Halves: {}
  DyCo: {pretraining: {method: dyco}, quick: {pretraining: {steps: 400, key_momentum: 0.9}}}
  Untrained: {pretraining: null}
sweep: {setting: shots, values: [1, 2, 5]}
figures: [sweep]
