title: t-SNE of QPSK and 8PSK, without and with Fuzzy Regularization
extends: parts/supervised
variants:
  ThreeStream: {network: threestream}
  DyCo-CL: {network: paper}
sweep: {setting: finetuning.fuzzy_share, values: [0, 0.01]}
against: value
measures: [scores, map]
focus: {snr_db: 10, classes: [QPSK, 8PSK]}
figures: [map, confusion]
