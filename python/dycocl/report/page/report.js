// Shows the recording that the address names. Only that one is parsed.

const sources = document.querySelectorAll("script[type='application/json']");
const spectrogram = new Spectrogram(select);
const table = new EmitterTable(select);

function select(emitter) {
  spectrogram.select(emitter);
  table.select(emitter);
  showDetail(emitter);
}

function parse(source) {
  const recording = JSON.parse(source.textContent);
  for (const emitter of recording.emitters) emitter.family = familyOf(emitter.modulation);
  recording.boxes = recording.boxes.map(
    ([number, time_s, duration_s, offset_hz, bandwidth_hz, freq_hz, snr_db, confidence]) => ({
      emitter: recording.emitters[number],
      time: [time_s, time_s + duration_s],
      band: [offset_hz - bandwidth_hz / 2, offset_hz + bandwidth_hz / 2],
      time_s, duration_s, offset_hz, bandwidth_hz, freq_hz, snr_db, confidence,
    }),
  );
  return recording;
}

function showRecording() {
  const source = sources[location.hash.slice(1) - 1] ?? sources[0];
  const recording = parse(source);
  const { emitters, boxes, emission_count } = recording;
  document.querySelectorAll("nav a").forEach((link, i) => link.setAttribute("aria-current", sources[i] === source));
  byId("name").textContent = source.dataset.name;
  byId("description").textContent = source.dataset.description;
  const totals = {
    Length: quantity(recording.duration_s, SECONDS, 4),
    Emissions: counted(emission_count),
    Emitters: counted(emitters.length),
  };
  byId("totals").replaceChildren(
    ...Object.entries(totals).map(([name, text]) => element("div", {}, element("dd", {}, text), element("dt", {}, name))),
  );
  const tabled = emitters.reduce((sum, each) => sum + each.count, 0);
  byId("left-out").hidden = boxes.length === emission_count;
  byId("left-out").textContent =
    `The page is full: ${counted(boxes.length)} of ${counted(emission_count)} emissions are drawn, ` +
    `and ${counted(tabled)} are counted in the table. scan --json lists them all.`;

  byId("filter").value = "";
  spectrogram.show(recording);
  table.show(emitters);
  const prominence = (each) => (confidenceOf(each) ?? 0) * (each.snr_db ?? 0);
  select(emitters.reduce((best, each) => (prominence(each) > prominence(best) ? each : best), emitters[0]));
}

byId("locate").onclick = () => spectrogram.zoomAround(table.selected);
onhashchange = showRecording;
onresize = () => select(table.selected);
showRecording();
