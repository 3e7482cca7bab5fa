id: dycocl_band_view
label: QT GUI Band View
category: '[DyCo-CL]'
flags: [python, need_qt_gui]

parameters:
- id: sample_rate
  label: Sample Rate
  dtype: real
  default: samp_rate
- id: centre_freq
  label: Centre Frequency
  dtype: raw
  default: None
- id: history
  label: History (s)
  dtype: real
  default: '5'
- id: fft_size
  label: FFT Size
  dtype: int
  default: '1024'
  hide: part
- id: gui_hint
  label: GUI Hint
  dtype: gui_hint
  hide: part

inputs:
- domain: stream
  dtype: complex
- domain: message
  id: emissions
  optional: true

outputs:
- domain: message
  id: commands
  optional: true

asserts:
- ${ sample_rate >= 0 }
- ${ 0 < history <= 600 }
- ${ 64 <= fft_size <= 4096 }

templates:
  imports: from gnuradio import dycocl
  make: |-
    dycocl.band_view(
        sample_rate=${sample_rate},
        centre_freq=${centre_freq},
        history=${history},
        fft_size=${fft_size},
    )
    ${gui_hint() % ('self.%s.widget' % id)}
    if not self.testAttribute(Qt.Qt.WA_Resized):  # a first window would open too small for it
        self.resize(self.${id}.widget.sizeHint())
  callbacks:
  - set_sample_rate(${sample_rate})
  - set_centre_freq(${centre_freq})

documentation: |-
  A spectrum and a waterfall, with a labelled box over each emission. Rest the pointer on a box for its measurements.

  Input:
  in: the same stream that feeds the monitor. Boxes are placed by sample count.
  emissions: records from that monitor. If it reports starts and updates, boxes appear while emissions last.

  Output:
  commands: connect it to the monitor's commands; then click a box to teach that signal's name.

  Parameters:
  Sample Rate: in Hz; 0 follows the rx_rate tags.
  Centre Frequency: in Hz; None follows the rx_freq tags. Without either, the axis shows offsets.
  History: the time from the top of the waterfall to its bottom.
  FFT Size: the number of frequency bins.

  Example: monitor_a_demo_band.grc

file_format: 1
