"""Labelled frames as untidy as the air, made in batches on whichever device trains."""
