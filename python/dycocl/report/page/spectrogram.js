// The whole recording, with a box around each emission.

const LEAST_BOX = 3; // pixels
const LEAST_DRAG = 6;
const LABEL_HEIGHT = 14;
const MOST_LABELS = 60;
const MOST_ZOOM = { time: 1e6, band: 1e4 };

class Spectrogram {
  constructor(onSelect) {
    this.canvas = byId("spectrogram");
    this.picture = Object.assign(new Image(), { onload: () => this.draw() });
    byId("whole").onclick = () => this.zoom(this.whole);
    this.canvas.ondblclick = () => this.zoom(this.whole);
    this.canvas.onpointerdown = (event) => {
      if (event.button !== 0) return;
      this.canvas.setPointerCapture(event.pointerId);
      this.anchor = [event.offsetX, event.offsetY];
    };
    this.canvas.onpointermove = (event) => {
      if (this.anchor) this.draw(this.dragTo(event));
      this.showTip(this.anchor ? undefined : this.boxAt(event), event);
    };
    this.canvas.onpointerup = (event) => {
      const [dragged, box] = [this.anchor && this.dragTo(event), this.anchor && this.boxAt(event)];
      this.anchor = undefined;
      if (dragged) this.zoom(dragged);
      else if (box) onSelect(box.emitter);
    };
    this.canvas.onpointerleave = this.canvas.onpointercancel = () => {
      this.anchor = undefined;
      this.showTip();
    };
  }

  show(recording) {
    this.recording = recording;
    this.whole = { time: [0, recording.duration_s], band: [-recording.rate_hz / 2, recording.rate_hz / 2] };
    this.picture.src = recording.picture;
    const families = new Set(recording.emitters.map((emitter) => emitter.family));
    const shown = FAMILIES.filter((family) => families.has(family));
    byId("legend").replaceChildren(...shown.map(({ name, colour }) => element("span", {}, dot(colour), name)));
    this.zoom(this.whole);
  }

  select(emitter) {
    this.selected = emitter;
    this.draw();
  }

  zoom(view) {
    const fitted = (axis) => {
      const [[low, high], [least, most]] = [view[axis], this.whole[axis]];
      return [Math.max(low, least), Math.min(Math.max(high, low + (most - least) / MOST_ZOOM[axis]), most)];
    };
    this.view = { time: fitted("time"), band: fitted("band") };
    byId("whole").disabled = view === this.whole;
    this.draw();
  }

  zoomAround({ time_s, duration_s, offset_hz, bandwidth_hz }) {
    // No closer than the picture has detail for.
    const reach_s = Math.max(duration_s, (20 * this.recording.picture_s) / this.picture.width);
    const reach_hz = Math.max(2 * bandwidth_hz, (40 * this.recording.rate_hz) / this.picture.height);
    this.zoom({
      time: [time_s - reach_s, time_s + duration_s + reach_s],
      band: [offset_hz - reach_hz, offset_hz + reach_hz],
    });
  }

  /** The view that a drag marks. One along an axis leaves the other axis as it is. */
  dragTo({ offsetX, offsetY }) {
    const [from, to] = [this.axes.valuesAt(...this.anchor), this.axes.valuesAt(offsetX, offsetY)];
    const [time, band] = [offsetX, offsetY].map((end, axis) => {
      const isMarked = Math.abs(end - this.anchor[axis]) >= LEAST_DRAG && from[axis] !== to[axis];
      return isMarked && [from[axis], to[axis]].sort((a, b) => a - b);
    });
    return (time || band) && { time: time || this.view.time, band: band || this.view.band };
  }

  /** The smallest, so that one inside another can be reached. */
  boxAt({ offsetX, offsetY }) {
    const isNear = (point, start, size) => point >= start - LEAST_BOX && point <= start + size + LEAST_BOX;
    const under = this.drawn.filter(({ x, y, w, h }) => isNear(offsetX, x, w) && isNear(offsetY, y, h));
    return under.sort((a, b) => a.w * a.h - b.w * b.h)[0]?.box;
  }

  showTip(box, event) {
    const tip = byId("tip");
    tip.hidden = !box;
    if (!box) return;
    const { label, modulation } = box.emitter;
    const lines = [
      [label, modulation !== "unknown" && percent(box.confidence), box.snr_db !== null && `SNR ${decibels(box.snr_db)}`],
      [frequency(box), `${quantity(box.bandwidth_hz, HERTZ)} wide`],
      [`at ${quantity(box.time_s, SECONDS, 6)}`, `for ${quantity(box.duration_s, SECONDS)}`],
    ];
    tip.textContent = lines.map((parts) => parts.filter(Boolean).join(" · ")).join("\n");
    tip.style.left = `${Math.min(event.clientX + 14, innerWidth - tip.offsetWidth - 20)}px`;
    tip.style.top = `${event.clientY + 14}px`;
  }

  draw(marked) {
    const { recording, view } = this;
    const axes = (this.axes = new Axes(this.canvas, {
      x: view.time, y: view.band, xUnits: SECONDS, yUnits: HERTZ, yOrigin: recording.centre_hz ?? 0,
      margin: { left: 92, right: 12, top: 12, bottom: 26 },
    }));
    const { pen } = axes;
    if (this.picture.complete) {
      // The FFT's first bin is centred on the band's lower edge.
      const band = this.whole.band.map((edge) => edge - recording.rate_hz / this.picture.height / 2);
      const { x, y, w, h } = this.place([0, recording.picture_s], band);
      pen.imageSmoothingQuality = "high";
      pen.drawImage(this.picture, x, y, w, h);
    }
    this.drawn = recording.boxes
      .filter(({ time, band }) => overlaps(time, view.time) && overlaps(band, view.band))
      .map((box) => ({ box, ...this.place(box.time, box.band) }));
    const chosen = this.drawn.filter(({ box }) => box.emitter === this.selected);
    pen.globalAlpha = 0.8;
    for (const { box, x, y, w, h } of this.drawn) {
      pen.strokeStyle = box.emitter.family.colour;
      pen.strokeRect(x, y, w, h);
    }
    Object.assign(pen, { globalAlpha: 1, lineWidth: 2, strokeStyle: "white" });
    for (const { x, y, w, h } of chosen) pen.strokeRect(x - 1, y - 1, w + 2, h + 2);
    this.drawLabels([...chosen.slice(0, 1), ...this.drawn]);
    if (marked) {
      const { x, y, w, h } = this.place(marked.time, marked.band);
      pen.fillStyle = "#ffffff30";
      pen.fillRect(x, y, w, h);
    }
  }

  place([start, end], [low, high]) {
    const [left, right, top, bottom] = [this.axes.x(start), this.axes.x(end), this.axes.y(high), this.axes.y(low)];
    const [w, h] = [Math.max(right - left, LEAST_BOX), Math.max(bottom - top, LEAST_BOX)];
    return { x: (left + right - w) / 2, y: (top + bottom - h) / 2, w, h };
  }

  /** On a corner of one box of each emitter, as far as they fit without covering each other. */
  drawLabels(candidates) {
    const { pen, left, top, width, height } = this.axes;
    const [placed, named] = [[], new Set()];
    pen.font = "600 11px system-ui, sans-serif";
    for (const { box: { emitter }, ...outline } of candidates) {
      if (named.has(emitter)) continue;
      const w = (emitter.labelWidth ??= pen.measureText(emitter.label).width + 8);
      const xs = [outline.x, outline.x + outline.w - w].map((x) => clamp(x, left, left + width - w));
      const ys = [outline.y - LABEL_HEIGHT, outline.y + outline.h].map((y) => clamp(y, top, top + height - LABEL_HEIGHT));
      const corner = ys
        .flatMap((y) => xs.map((x) => ({ x, y, across: [x, x + w + 2], down: [y, y + LABEL_HEIGHT + 1] })))
        .find(({ across, down }) => !placed.some((other) => overlaps(across, other.across) && overlaps(down, other.down)));
      if (!corner) continue;
      const { x, y } = corner;
      pen.fillStyle = emitter.family.colour;
      pen.fillRect(x, y, w, LABEL_HEIGHT);
      pen.fillStyle = "black";
      pen.fillText(emitter.label, x + 4, y + LABEL_HEIGHT / 2 + 1);
      named.add(emitter);
      if (placed.push(corner) === MOST_LABELS) break;
    }
  }
}
