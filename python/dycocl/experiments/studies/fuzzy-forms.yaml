title: The forms of the penalty
extends: parts/supervised
variants:
  None: {finetuning: {fuzzy_share: 0}}
  Plain: {}
  Adaptive: {finetuning: {fuzzy_form: adaptive}}
  Entropy: {finetuning: {fuzzy_form: entropy}}
  L2: {finetuning: {fuzzy_form: l2}}
  Released code: {finetuning: {fuzzy_form: released}}
columns: [accuracy, f1, best_accuracy, ambiguous, calibration_error]
figures: [snr]
