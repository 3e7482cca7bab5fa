"""The colours of a spectrogram, in the HTML report and in `band_view`."""

# Red, green and blue at even steps of level. Blues and white, so that the boxes stand out.
RAMP = ((6, 10, 18), (16, 38, 84), (32, 86, 160), (84, 156, 220), (186, 224, 248), (255, 255, 255))
