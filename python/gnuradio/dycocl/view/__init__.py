"""The picture that the `band_view` block shows."""
