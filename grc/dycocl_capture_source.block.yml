id: dycocl_capture_source
label: Capture Source
category: '[DyCo-CL]'
flags: [python, throttle]

parameters:
- id: path
  label: Recording
  dtype: file_open
- id: pace
  label: Speed
  dtype: bool
  default: 'True'
  options: ['True', 'False']
  option_labels: [Real time, As fast as possible]
- id: repeat
  label: Repeat
  dtype: bool
  default: 'False'
  options: ['True', 'False']
  option_labels: ['Yes', 'No']
- id: sample_rate
  label: Sample Rate (Hz)
  dtype: real
  default: '0'
  hide: ${ 'none' if sample_rate else 'part' }
- id: centre_freq
  label: Centre Frequency (Hz)
  dtype: raw
  default: None
  hide: part
- id: sample_format
  label: Sample Format
  dtype: string
  default: ''
  hide: part
- id: channel
  label: Channel
  dtype: int
  default: '0'
  hide: part

outputs:
- domain: stream
  dtype: complex

asserts:
- ${ len(path) > 0 }
- ${ sample_rate >= 0 }
- ${ channel >= 0 }

templates:
  imports: from gnuradio import dycocl
  make: |-
    dycocl.capture_source(
        path=${path},
        sample_rate=${sample_rate},
        centre_freq=${centre_freq},
        sample_format=${sample_format},
        channel=${channel},
        repeat=${repeat},
        pace=${pace},
    )

documentation: |-
  Plays a recording: SigMF, I/Q WAV, GNU Radio file-meta or raw samples, also compressed or in an archive.

  Output:
  Complex samples with full scale at 1. The first sample of each segment and each repeat is tagged with rx_rate, rx_time, rx_freq (if known) and capture_segment. Set a monitor's sample rate to 0, and it follows them.

  Parameters:
  Recording: a file, or - for standard input.
  Speed: real time needs no Throttle block.
  Repeat: start again at the end.
  Sample Rate: 0 takes the recording's. Needed when neither its header nor its name gives one.
  Centre Frequency: None takes the recording's.
  Sample Format: empty takes the recording's. Otherwise cu8, cs8, cs16, cf32 or a SigMF datatype.
  Channel: which of a recording's channels, from 0.

  Example: annotate_a_recording.grc

file_format: 1
