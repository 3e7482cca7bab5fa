id: dycocl_emission_sink
label: Emission Sink
category: '[DyCo-CL]'
flags: [python]

parameters:
- id: path
  label: File
  dtype: file_save
  default: emissions.jsonl
- id: annotate
  label: Annotate
  dtype: file_open
  default: ''
  hide: ${ 'none' if annotate else 'part' }
- id: finished_only
  label: Records
  dtype: bool
  default: 'True'
  options: ['True', 'False']
  option_labels: [Finished emissions, Starts and updates too]
  hide: part

inputs:
- domain: message
  id: emissions

asserts:
- ${ path != '' or annotate != '' }
- ${ path == '' or path.lower().endswith(('.jsonl', '.csv')) }

templates:
  imports: from gnuradio import dycocl
  make: dycocl.emission_sink(path=${path}, finished_only=${finished_only}, annotate=${annotate})

documentation: |-
  Logs emissions as JSON Lines or CSV, one a line, or writes them into a recording as SigMF annotations. Files are valid at every moment, even if the flowgraph is killed.

  Input:
  emissions: records from a monitor.

  Parameters:
  File: ends in .jsonl or .csv. New lines are added to what it already holds. Empty for no log.
  Annotate: the SigMF or raw recording that the monitor gets, from its first sample and at its own rate. Its metadata is written when the flowgraph ends; your own annotations are kept.
  Records: whether to log the start and update records of a live monitor as well.

  Example: annotate_a_recording.grc

file_format: 1
