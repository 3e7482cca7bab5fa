"""From samples to names: the engine, the decision, the frame classifier, the band monitor."""
