title: Accuracy against the shots per class per SNR
extends: parts/few-shot
quick: {seeds: 2}
variants:
  DyCo-CL: {}
  AMC-CNN: {network: amc-cnn, pretraining: null, finetuning: {backbone_rate_ratio: 1}}
  ResNet50-MoCo: {network: resnet50, pretraining: {method: moco}}
  SSCL-AMC: {network: sscl-amc, pretraining: {consistency_weight: 0}}
  EET-MoCo: {network: eet-moco, pretraining: {method: moco}}
  CMSSAN: {network: cmssan, pretraining: null, finetuning: {backbone_rate_ratio: 1}}
  APFS: {network: apfs, pretraining: {method: moco}}
sweep: {setting: shots, values: [1, 2, 5, 10]}
figures: [sweep]
