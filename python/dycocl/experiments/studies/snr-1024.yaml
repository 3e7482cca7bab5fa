title: Accuracy against SNR from one shot, for frames of 1024
extends: snr-128
data: manner-2018
settings:
  full:
    pretraining: {batch_size: 256}
  quick:
    frames_per_cell: 10
    pretraining: {steps: 60, batch_size: 32}
    finetuning: {steps: 100, batch_size: 32}
