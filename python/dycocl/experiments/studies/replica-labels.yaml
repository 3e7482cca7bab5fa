title: The route that learnt the replica's labels
settings:
  split: null
  quick: {frames_per_cell: 30}
variants:
  replica-128: {network: replica-128}
sweep: {setting: shots, values: [0, 1, 2, 5]}
against: value
figures: [sweep]
