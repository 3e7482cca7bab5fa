id: dycocl_monitor
label: Band Monitor
category: '[DyCo-CL]'
flags: [python]

parameters:
- id: sample_rate
  label: Sample Rate
  dtype: real
  default: samp_rate
- id: centre_freq
  label: Centre Frequency
  dtype: raw
  default: None
- id: live
  label: Report
  dtype: bool
  default: 'False'
  options: ['False', 'True']
  option_labels: [When finished, 'Start, updates, end']
- id: overload
  label: Overload
  dtype: enum
  default: wait
  options: [wait, drop]
  option_labels: [Wait (exact), Drop (live radio)]
- id: baseband
  label: Baseband Of
  dtype: string
  default: ''
  hide: ${ 'none' if baseband else 'part' }
- id: model
  label: Model
  dtype: file_open
  default: ''
  hide: ${ 'none' if model else 'part' }
- id: save_to
  label: Save Names To
  dtype: file_save
  default: ''
  hide: ${ 'none' if save_to else 'part' }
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
- domain: message
  id: emissions
  optional: true
- domain: message
  id: pdus
  optional: true
  hide: ${ not baseband }

asserts:
- ${ sample_rate >= 0 }

templates:
  imports: from gnuradio import dycocl
  make: |-
    dycocl.monitor(
        sample_rate=${sample_rate},
        centre_freq=${centre_freq},
        model=${model},
        device=${device},
        overload='${overload}',
        live=${live},
        baseband=${baseband},
        save_to=${save_to},
    )
  callbacks:
  - set_sample_rate(${sample_rate})
  - set_centre_freq(${centre_freq})
  - set_model(${model})

documentation: |-
  Finds, measures and names every emission in a band.

  Input:
  The whole band, as the radio or the recording gives it. rx_freq, rx_rate and rx_time tags are heeded.
  commands: a pair or dict with teach (a name for the latest signal, or for the record id), forget, save or model.

  Output:
  emissions: a dict for each emission, with its time, frequency, bandwidth, SNR, symbol rate, modulation and confidence.
  pdus: shown once Baseband Of is set. That dict, and the finished emission's centred samples. Their rate follows its width, and is the dict's sample_rate.

  Parameters:
  Sample Rate: in Hz; 0 follows the tags. Give it after a decimator, which leaves rx_rate stale.
  Centre Frequency: in Hz; None follows the tags. Use the variable that tunes the radio, since not every source tags a retune.
  Report: choose starts and updates to hear of a signal that never stops.
  Overload: Drop sheds samples rather than stall a radio.
  Baseband Of: modulations or taught names to send on pdus, such as 2FSK, OOK; or all.
  Model: a model file; empty means the shipped one.
  Save Names To: a model file that keeps what is taught, and is loaded at the next start.
  Device: auto takes CUDA when it is present.

  Examples: monitor_a_demo_band.grc, teach_a_signal.grc, demodulate_one_modulation.grc

file_format: 1
