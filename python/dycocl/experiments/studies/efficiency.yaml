title: Size and speed, at the published sizes
settings:
  frames_per_cell: 5
  finetuning: {steps: 0}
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
