"""Name the modulation of radio signals. This library never imports GNU Radio."""
