// The sortable table, with a row for each emitter. It is paged, so that thousands stay quick.

const PAGE_ROWS = 100;
const confidenceOf = (each) => (each.modulation === "unknown" ? null : each.confidence);
const COLUMNS = [
  { heading: "Signal", key: (each) => each.label.toLowerCase(), text: (_, each) => each.label },
  { heading: "Frequency", key: (each) => each.freq_hz ?? each.offset_hz, text: (_, each) => frequency(each) },
  { heading: "Width", key: (each) => each.bandwidth_hz, text: (value) => quantity(value, HERTZ) },
  { heading: "Symbols", key: (each) => each.symbol_rate_hz, text: (value) => quantity(value, BAUD) },
  { heading: "SNR", key: (each) => each.snr_db, text: decibels },
  { heading: "Conf.", key: confidenceOf, text: (value) => (value === null ? "" : percent(value)) },
  { heading: "Count", key: (each) => each.count, text: counted },
  { heading: "First", key: (each) => each.first_s, text: (value) => quantity(value, SECONDS, 4) },
  { heading: "On air", key: (each) => each.on_air_s, text: (value) => quantity(value, SECONDS) },
];

class EmitterTable {
  constructor(onSelect) {
    Object.assign(this, { onSelect, column: COLUMNS[1], direction: 1 });
    for (const column of COLUMNS) {
      const onclick = () => {
        Object.assign(this, { column, direction: column === this.column ? -this.direction : 1 });
        this.show(this.emitters);
      };
      column.cell = element("th", { scope: "col" }, element("button", { type: "button", onclick }, column.heading));
      byId("headings").append(column.cell);
    }
    byId("filter").oninput = () => this.show(this.emitters);
    byId("previous").onclick = () => this.turnTo(this.page - 1);
    byId("next").onclick = () => this.turnTo(this.page + 1);
    byId("rows").onkeydown = (event) => {
      const step = { ArrowUp: -1, ArrowDown: 1, Enter: 0 }[event.key];
      const emitter = this.listed[this.page * PAGE_ROWS + event.target.sectionRowIndex + step];
      if (!emitter) return;
      event.preventDefault();
      onSelect(emitter);
      this.rows.get(emitter).focus();
    };
  }

  /** Rows without a value come last in either direction. */
  show(emitters) {
    const wanted = byId("filter").value.toLowerCase();
    this.emitters = emitters;
    this.listed = emitters.filter((each) => `${each.label} ${each.modulation}`.toLowerCase().includes(wanted));
    this.listed.sort((one, other) => {
      const [a, b] = [one, other].map(this.column.key);
      return (a === null) - (b === null) || this.direction * ((a > b) - (a < b));
    });
    for (const { cell } of COLUMNS) cell.removeAttribute("aria-sort");
    this.column.cell.setAttribute("aria-sort", this.direction > 0 ? "ascending" : "descending");
    this.turnTo(0);
  }

  select(emitter) {
    this.rows.get(this.selected)?.removeAttribute("aria-current");
    this.selected = emitter;
    const page = Math.floor(this.listed.indexOf(emitter) / PAGE_ROWS);
    if (page < 0) return;
    if (page !== this.page) this.turnTo(page);
    const [row, pane] = [this.rows.get(emitter), byId("rows").closest(".rows")];
    row.setAttribute("aria-current", true);
    // Only the table scrolls, where scrollIntoView would also move the spectrogram from under the pointer.
    const [least, most] = [row.offsetTop + row.offsetHeight - pane.clientHeight, row.offsetTop - row.offsetHeight];
    pane.scrollTop = clamp(pane.scrollTop, least, most);
  }

  turnTo(page) {
    const [first, total] = [page * PAGE_ROWS, this.listed.length];
    this.page = page;
    this.rows = new Map(this.listed.slice(first, first + PAGE_ROWS).map((each) => [each, this.row(each)]));
    this.rows.get(this.selected)?.setAttribute("aria-current", true);
    byId("rows").replaceChildren(...this.rows.values());
    byId("rows").closest(".rows").scrollTop = 0;
    byId("page").textContent = `${counted(first + 1)}–${counted(first + this.rows.size)} of ${counted(total)}`;
    byId("pager").style.visibility = total > PAGE_ROWS ? "" : "hidden";
    byId("previous").disabled = page === 0;
    byId("next").disabled = first + PAGE_ROWS >= total;
    byId("empty").hidden = total > 0;
  }

  row(emitter) {
    const cells = COLUMNS.map(({ key, text }) => element("td", {}, text(key(emitter), emitter)));
    cells[0].prepend(dot(emitter.family.colour));
    return element("tr", { tabIndex: 0, onclick: () => this.onSelect(emitter) }, ...cells);
  }
}
