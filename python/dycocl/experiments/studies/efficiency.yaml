title: Size and speed, at the published sizes
seeds: 3
settings:
  frames_per_cell: 5
  finetuning: {steps: 1, batch_size: 8}  # so that a network has its own heads, and no probe
variants:
  DyCo-CL: {}
  AMC-CNN: {network: amc-cnn}
  ResNet50-MoCo: {network: resnet50}
  SSCL-AMC: {network: sscl-amc}
  EET-MoCo: {network: eet-moco}
  CMSSAN: {network: cmssan}
  APFS: {network: apfs}
against: nothing
measures: [efficiency]
columns: [parameters, multiply_accumulates, storage_mb, latency_ms, frames_per_s]
