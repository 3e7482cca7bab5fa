id: dycocl_priors
label: Physical Priors
category: '[DyCo-CL]'
flags: [python]

parameters:
- id: frame_length
  label: Frame Length
  dtype: int
  default: 1024

inputs:
- domain: stream
  dtype: complex

outputs:
- label: cycle
  domain: stream
  dtype: float
  vlen: ${ frame_length }
- label: envelope
  domain: stream
  dtype: float
  vlen: ${ frame_length }

asserts:
- ${ 2 <= frame_length <= 65536 }

templates:
  imports: from gnuradio import dycocl
  make: dycocl.priors(frame_length=${frame_length})

documentation: |-
  Shows the two physical priors that the classifier reads, for a QT GUI Vector Sink.

  Input:
  One channel near 0 Hz, at any gain.

  Output:
  For each frame, two vectors with values from 0 to 1.
  cycle: the spectrum of the fourth power, with 0 Hz in the middle. BPSK, QPSK and QAM show a line at four times their frequency offset.
  envelope: the magnitude, scaled from its least to its greatest.

  Parameters:
  Frame Length: samples in a frame, and so the sink's vector size.

  Example: tag_a_channel.grc

file_format: 1
