id: dycocl_emission_sink
label: Emission Sink
category: '[DyCo-CL]'
flags: [python]

parameters:
- id: path
  label: File
  dtype: file_save
  default: emissions.jsonl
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
- ${ path.lower().endswith(('.jsonl', '.csv')) }

templates:
  imports: from gnuradio import dycocl
  make: dycocl.emission_sink(path=${path}, finished_only=${finished_only})

documentation: |-
  Logs emissions as JSON Lines or CSV, one a line. The file is valid at every moment, even if the flowgraph is killed.

  Input:
  emissions: records from a monitor.

  Parameters:
  File: ends in .jsonl or .csv. New lines are added to what it already holds.
  Records: whether to log the start and update records of a live monitor as well.

file_format: 1
