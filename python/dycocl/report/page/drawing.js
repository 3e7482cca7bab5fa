// Colours, numbers, elements and axes.

const FAMILIES = [
  { name: "ASK", colour: "#ffd84d", classes: ["OOK", "4ASK"] },
  { name: "FSK", colour: "#5fe88f", classes: ["2FSK", "4FSK"] },
  { name: "PSK", colour: "#ff9b52", classes: ["BPSK", "QPSK", "8PSK", "OQPSK"] },
  { name: "QAM", colour: "#ff7597", classes: ["16QAM", "64QAM"] },
  { name: "OFDM, CSS", colour: "#c9a0ff", classes: ["OFDM", "CSS"] },
  { name: "analogue", colour: "#45e6dc", classes: ["FM", "AM", "SSB"] },
  { name: "other", colour: "#c3ccd9", classes: [] },
];
const familyOf = (modulation) => FAMILIES.find((each) => each.classes.includes(modulation)) ?? FAMILIES.at(-1);
const themeColour = (name) => getComputedStyle(document.body).getPropertyValue(`--${name}`);

const HERTZ = [[1e6, " MHz"], [1e3, " kHz"], [1, " Hz"]];
const BAUD = [[1e6, " MBd"], [1e3, " kBd"], [1, " Bd"]];
const SECONDS = [[1, " s"], [1e-3, " ms"], [1e-6, " µs"]];
const PLAIN = [[1, ""]];
const unitFor = (value, units) => units.find(([size]) => Math.abs(value) >= size) ?? units.at(-1);

function quantity(value, units, digits = 3) {
  if (value === null) return "";
  const [size, name] = unitFor(value || 1, units);
  return Number((value / size).toPrecision(digits)) + name;
}
const counted = (number) => number.toLocaleString("en");
const decibels = (value) => (value === null ? "" : `${Math.round(value)} dB`);
const percent = (chance) => (chance < 0.005 ? "<1%" : `${Math.min(99, Math.round(100 * chance))}%`);

/** Signed where it is an offset from an unknown centre. */
function frequency({ freq_hz, offset_hz }) {
  if (freq_hz !== null) return quantity(freq_hz, HERTZ, 7);
  return (offset_hz > 0 ? "+" : "") + quantity(offset_hz, HERTZ, 4);
}

const clamp = (value, least, most) => Math.max(least, Math.min(value, most));
const overlaps = ([low, high], [otherLow, otherHigh]) => low < otherHigh && otherLow < high;

const byId = (id) => document.getElementById(id);

/** Strings among the children become text, never markup. */
function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}
const dot = (colour) => element("span", { className: "dot", style: `background: ${colour}` });

/** Round values within [low, high], about `count` of them, each with its text. */
function ticks([low, high], count, units) {
  const rough = (high - low) / count;
  const decade = 10 ** Math.floor(Math.log10(rough));
  const step = decade * [1, 2, 5, 10].find((factor) => factor * decade >= 0.75 * rough);
  const [size, name] = unitFor(Math.max(-low, high), units);
  const decimals = Math.max(0, Math.ceil(-Math.log10(step / size) - 1e-9));
  const found = [];
  for (let index = Math.ceil(low / step); index * step <= high; index++) {
    found.push([index * step, ((index * step) / size).toFixed(decimals) + name]);
  }
  return found;
}

/** A cleared canvas with labelled axes, whose pen is clipped to the area between them. */
class Axes {
  constructor(canvas, { x, y, xUnits, yUnits, yOrigin = 0, margin, isSquare = false }) {
    const { clientWidth: width, clientHeight: height } = canvas;
    canvas.width = width * devicePixelRatio;
    canvas.height = height * devicePixelRatio;
    const pen = canvas.getContext("2d");
    pen.scale(devicePixelRatio, devicePixelRatio);
    pen.font = "11px system-ui, sans-serif";
    pen.textBaseline = "middle";
    Object.assign(this, { pen, xRange: x, yRange: y, left: margin.left, top: margin.top });
    this.height = height - margin.top - margin.bottom;
    this.width = isSquare ? this.height : width - margin.left - margin.right;

    pen.fillStyle = themeColour("plot");
    pen.fillRect(this.left, this.top, this.width, this.height);
    const [faint, line] = [themeColour("faint"), themeColour("line")];
    pen.textAlign = "center";
    for (const [value, text] of ticks(x, Math.max(3.5, this.width / 80), xUnits)) {
      const half = pen.measureText(text).width / 2;
      pen.fillStyle = faint;
      pen.fillText(text, clamp(this.x(value), half, width - half), this.top + this.height + 12);
      pen.fillStyle = line;
      pen.fillRect(Math.round(this.x(value)), this.top, 1, this.height + 4);
    }
    pen.textAlign = "right";
    for (const [value, text] of ticks(y.map((end) => end + yOrigin), Math.max(2, this.height / 40), yUnits)) {
      pen.fillStyle = faint;
      pen.fillText(text, this.left - 7, this.y(value - yOrigin));
      pen.fillStyle = line;
      pen.fillRect(this.left - 4, Math.round(this.y(value - yOrigin)), this.width + 4, 1);
    }
    pen.textAlign = "left";
    pen.rect(this.left, this.top, this.width, this.height);
    pen.clip();
    pen.beginPath();
  }

  x(value) {
    const [low, high] = this.xRange;
    return this.left + ((value - low) / (high - low)) * this.width;
  }

  y(value) {
    const [low, high] = this.yRange;
    return this.top + ((high - value) / (high - low)) * this.height;
  }

  /** The values under a point of the canvas, kept within the ranges. */
  valuesAt(x, y) {
    const within = ([low, high], share) => low + (high - low) * clamp(share, 0, 1);
    return [within(this.xRange, (x - this.left) / this.width), within(this.yRange, 1 - (y - this.top) / this.height)];
  }
}
