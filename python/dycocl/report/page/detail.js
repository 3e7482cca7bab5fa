// The plots and class probabilities of an emitter's clearest emission.

const PLOTS = {
  spectrum: { caption: "Spectrum, dB", xUnits: HERTZ, isWide: true, isFilled: true },
  constellation: { caption: "Constellation", isWide: true, isSquare: true },
  frequency: { caption: "Frequency trace", xUnits: SECONDS, yUnits: HERTZ, isWide: true, left: 56 },
  amplitude: { caption: "Amplitude trace", xUnits: SECONDS, isWide: true, isFilled: true },
  cycles: { caption: "Prior: spectrum of x⁴", isFilled: true },
  envelope: { caption: "Prior: envelope" },
};

function showDetail(emitter) {
  byId("detail").hidden = !emitter;
  if (!emitter) return;
  const { label, modulation, count, family, plots } = emitter;
  byId("title").replaceChildren(dot(family.colour), label === modulation ? label : `${label} (${modulation})`);
  const when = emitter.utc?.replace(/T(.{12}).*/, " $1 UTC") ?? quantity(emitter.time_s, SECONDS, 4);
  const which = count > 1 ? `clearest of ${counted(count)}, ` : "";
  byId("subtitle").textContent = `${frequency(emitter)} · ${which}at ${when}`;

  const figure = (caption, content, isWide) =>
    element("figure", { className: isWide ? "wide" : "" }, element("figcaption", {}, caption), content);
  const shown = Object.entries(plots).map(([name, plot]) => [element("canvas", {}), plot, PLOTS[name]]);
  byId("figures").replaceChildren(
    ...shown.map(([canvas, , { caption, isWide }]) => figure(caption, canvas, isWide)),
    figure("Class probabilities", chanceBars(emitter.chances)),
  );
  for (const each of shown) drawPlot(...each, family.colour);
}

function chanceBars(chances) {
  const cells = chances.flatMap(([name, chance]) => [
    element("span", {}, name),
    element("i", { style: `width: ${100 * chance}%; background: ${familyOf(name).colour}` }),
    element("span", {}, percent(chance)),
  ]);
  return element("div", { className: "chances" }, ...cells);
}

function drawPlot(canvas, { values, x, y }, { xUnits = PLAIN, yUnits = PLAIN, left = 30, isFilled, isSquare }, colour) {
  const axes = new Axes(canvas, { x, y, xUnits, yUnits, isSquare, margin: { left, right: 2, top: 6, bottom: 20 } });
  const { pen } = axes;
  // A byte each: 1 to 255 span the vertical range, and 0 is a gap.
  const levels = Array.from(atob(values), (byte) => y[0] + ((byte.charCodeAt(0) || NaN) - 1) * ((y[1] - y[0]) / 254));
  Object.assign(pen, { strokeStyle: colour, fillStyle: colour, lineJoin: "round", lineWidth: 1.25 });
  if (isSquare) {
    pen.globalAlpha = 0.6;
    for (let i = 0; i < levels.length; i += 2) pen.fillRect(axes.x(levels[i]) - 1, axes.y(levels[i + 1]) - 1, 2, 2);
    return;
  }
  levels.forEach((level, i) => {
    const point = [axes.left + (axes.width * i) / (levels.length - 1), axes.y(level)];
    if (Number.isNaN(levels[i - 1])) pen.moveTo(...point);
    else pen.lineTo(...point); // ignores a gap's NaN
  });
  pen.stroke();
  if (isFilled) {
    pen.lineTo(axes.x(x[1]), axes.y(y[0]));
    pen.lineTo(axes.x(x[0]), axes.y(y[0]));
    pen.globalAlpha = 0.15;
    pen.fill();
  }
}
