id: dycocl_classifier
label: Modulation Classifier
category: '[DyCo-CL]'
flags: [python]

parameters:
- id: frame_length
  label: Frame Length
  dtype: int
  default: 1024
  options: [1024, 128]
- id: hop
  label: Hop
  dtype: int
  default: 0
  hide: ${ 'none' if hop else 'part' }
- id: smoothing
  label: Smoothing (Frames)
  dtype: int
  default: 1
- id: tag_on_change
  label: Tag
  dtype: bool
  default: 'False'
  options: ['False', 'True']
  option_labels: [Every frame, On change]
- id: overload
  label: Overload
  dtype: enum
  default: wait
  options: [wait, drop]
  option_labels: [Wait (exact), Drop (live radio)]
  hide: part
- id: model
  label: Model
  dtype: file_open
  default: ''
  hide: ${ 'none' if model else 'part' }
- id: device
  label: Device
  dtype: string
  default: auto
  options: [auto, cpu, cuda]
  hide: part

inputs:
- domain: stream
  dtype: complex
- domain: message
  id: commands
  optional: true

outputs:
- domain: stream
  dtype: complex
- domain: message
  id: changes
  optional: true

asserts:
- ${ frame_length in (128, 1024) or model != '' }
- ${ hop >= 0 }
- ${ smoothing >= 1 }

templates:
  imports: from gnuradio import dycocl
  make: |-
    dycocl.classifier(
        frame_length=${frame_length},
        model=${model},
        device=${device},
        hop=${hop},
        smoothing=${smoothing},
        tag_on_change=${tag_on_change},
        overload='${overload}',
    )
  callbacks:
  - set_model(${model})

documentation: |-
  Tags each frame of a stream with its modulation.

  Input:
  One channel near 0 Hz, at any gain, best at 2 to 10 samples per symbol. For a whole band, use the Band Monitor.
  commands: a pair or dict with the key model swaps to that file.

  Output:
  The same samples and tags. Each frame's first sample gains "modulation" (a symbol) and "confidence" (a double).
  The port "changes" sends modulation, confidence and sample_start whenever the modulation changes.

  Parameters:
  Frame Length: 1024 is the more accurate; 128 follows short bursts.
  Hop: samples from one frame's start to the next; 0 means a whole frame.
  Smoothing: how many frames' probabilities are averaged.
  Tag: On change tags only the frames whose modulation differs from the last.
  Overload: Drop leaves frames untagged rather than stall a radio.
  Model: a model file; empty means the shipped one.
  Device: auto takes CUDA when it is present.

  Example: tag_a_channel.grc

file_format: 1
