"""Making weights: DyCo pre-training, fine-tuning with Fuzzy Regularization, calibration."""
