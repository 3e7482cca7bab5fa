# For two cores: DyCo-CL's design with 3% of its parameters, and narrower baselines.
quick: {seeds: 3}
settings:
  quick:
    width: 0.125
    sizes:
      stem: [[16, 7, 2], [24, 5, 2], [32, 3, 2]]
      activation: relu
      depth: 2
      attention_heads: 2
      mlp_ratio: 2
      gaf_size: 8
      gaf_channels: [8, 16]
      lstm_width: 8
      lstm_stride: 32
      fusion_width: 32
      head_width: 32
    # Muon gets somewhere in seconds, where the papers' AdamW does not.
    finetuning: {batch_size: 64, optimiser: muon, learning_rate: 5e-3}
