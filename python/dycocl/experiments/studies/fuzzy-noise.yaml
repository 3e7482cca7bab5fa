title: The same networks, with noise added to the test frames
extends: fuzzy
measures: [noise]
columns: [accuracy_at_noise_0.2, accuracy_at_noise_0.4, accuracy_at_noise_0.6]
figures: []
