title: The size of the attention window
extends: parts/few-shot
variants: {DyCo-CL: {}}
sweep:
  setting: sizes.window
  values: [1, 2, 4, 8, 16]
against: value
figures: [sweep]
