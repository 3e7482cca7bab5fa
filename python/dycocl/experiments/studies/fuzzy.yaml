title: Six networks without and with Fuzzy Regularization
extends: parts/supervised
variants:
  ResNet: {network: resnet}
  DAELSTM: {network: daelstm, full: {finetuning: {batch_size: 128, learning_rate: 5e-3}}}
  MCLDNN: {network: mcldnn, full: {finetuning: {batch_size: 400}}}
  ThreeStream: {network: threestream}
  FEA-T: {network: fea-t, full: {finetuning: {batch_size: 400, weight_decay: 0.01}}}
  DyCo-CL: {network: paper}
sweep: {setting: finetuning.fuzzy_share, values: [0, 0.01]}
against: value
columns: [accuracy, f1, best_accuracy, ambiguous, calibration_error]
figures: [curves]
