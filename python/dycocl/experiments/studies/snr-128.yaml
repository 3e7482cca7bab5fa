title: Accuracy against SNR from one shot, for frames of 128
extends: shots
sweep: null
columns: [accuracy, best_accuracy]
figures: [snr]
