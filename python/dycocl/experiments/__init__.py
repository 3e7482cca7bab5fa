"""The two papers' studies: data sets, baselines, metrics and figures."""
