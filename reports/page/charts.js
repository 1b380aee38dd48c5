// The scatter plot, the verdict bars and the strip of samples.

/** @typedef {{x: number, y: number, verdict: string, forms: Form[]}} Point */

/** The power of two at which both axes of each plot start. @type {Object<string, number>} */
const PLOT_ORIGINS = {latency: -1, throughput: -4};

/** Where a plot has a verdict, in powers of two. @param {?Verdict} result @returns {?[number, number]} */
function spotOf(result) {
  if (result?.modelled == null) return null;
  const place = (cycles) => Math.round(12 * Math.max(Math.log2(Math.max(cycles, 1e-3)), PLOT_ORIGINS[result.metric])) / 12;
  return [place(result.measured), place(result.modelled)];
}

/** @param {string} name @returns {string} */
function colour(name) {
  return getComputedStyle(document.documentElement).getPropertyValue(`--${name}`);
}

class Scatter {
  /** @param {string} metric */
  constructor(metric) {
    this.metric = metric;
    this.least = PLOT_ORIGINS[metric];
    /** @type {Point[]} */
    this.points = [];
    this.canvas = /** @type {HTMLCanvasElement} */ (
      make('canvas', {'role': 'img', 'aria-label': `Measured against modelled ${metric}`}));
    this.element = make('figure', {},
      make('figcaption', {}, `${metric[0].toUpperCase()}${metric.slice(1)}, in cycles`), this.canvas);
    this.canvas.onmousemove = (event) => {
      const forms = this.nearest(event)?.forms ?? [];
      const names = forms.slice(0, 6).map((form) => form.name);
      this.canvas.title = [...names, forms.length > 6 ? `and ${forms.length - 6} more` : ''].join('\n').trim();
    };
    this.canvas.onclick = (event) => {
      const point = this.nearest(event);
      if (point) go(toGroup(`spot:${metric}:${point.x}:${point.y}`));
    };
    new ResizeObserver(() => this.draw()).observe(this.canvas);
  }

  /** Forms that fall on one spot become one point. @param {Form[]} forms @param {Model} model */
  show(forms, model) {
    const points = new Map();
    for (const form of forms) {
      const result = verdictOf(model, form, this.metric);
      const [x, y] = spotOf(result) ?? [];
      if (x === undefined) continue;
      const key = `${x} ${y} ${result.verdict}`;
      if (!points.has(key)) points.set(key, {x, y, verdict: result.verdict, forms: []});
      points.get(key).forms.push(form);
    }
    const depth = (point) => ['uncertain', 'differs', 'agrees'].indexOf(point.verdict);
    this.points = [...points.values()].sort((a, b) => depth(a) - depth(b));
    this.most = Math.min(7, Math.ceil(Math.max(2, ...this.points.flatMap((point) => [point.x, point.y]))));
    this.draw();
  }

  /** Values past the end of an axis sit at its end. @param {number} x @param {number} y @returns {[number, number]} */
  pixel(x, y) {
    const share = (value) => (Math.min(value, this.most) - this.least) / (this.most - this.least);
    return [48 + share(x) * (this.canvas.clientWidth - 62),
      8 + (1 - share(y)) * (this.canvas.clientHeight - 44)];
  }

  /** @param {MouseEvent} event @returns {?Point} */
  nearest(event) {
    const distance = (point) => {
      const [x, y] = this.pixel(point.x, point.y);
      return Math.hypot(x - event.offsetX, y - event.offsetY);
    };
    return this.points.filter((point) => distance(point) < 9).sort((a, b) => distance(a) - distance(b))[0];
  }

  /** @param {CanvasRenderingContext2D} pen */
  drawAxes(pen) {
    /** @type {function([number, number], [number, number]): void} */
    const line = (from, to) => {
      pen.beginPath();
      pen.moveTo(...this.pixel(...from));
      pen.lineTo(...this.pixel(...to));
      pen.stroke();
    };
    Object.assign(pen, {font: '10px system-ui, sans-serif', fillStyle: colour('faint'),
      strokeStyle: colour('line'), textBaseline: 'middle', textAlign: 'center'});
    for (let power = this.least; power <= this.most; power++) {
      const label = power === this.least ? '0' : power < 0 ? `1/${2 ** -power}` : `${2 ** power}${power === 7 ? '+' : ''}`;
      line([power, this.least], [power, this.most]);
      line([this.least, power], [this.most, power]);
      const isCrowded = power === 6 && this.pixel(7, 0)[0] - this.pixel(6, 0)[0] < 30 && this.most === 7;
      if (!isCrowded) pen.fillText(label, this.pixel(power, 0)[0], this.canvas.clientHeight - 24);
      pen.fillText(label, 30, this.pixel(0, power)[1]);
    }
    pen.strokeStyle = colour('faint');
    line([this.least, this.least], [this.most, this.most]);
    const [middleX, middleY] = this.pixel((this.least + this.most) / 2, (this.least + this.most) / 2);
    pen.fillText('measured', middleX, this.canvas.clientHeight - 8);
    pen.rotate(-Math.PI / 2);
    pen.fillText('modelled', -middleY, 7);
    pen.rotate(Math.PI / 2);
  }

  draw() {
    if (!this.canvas.clientWidth || !this.most) return;
    this.canvas.width = this.canvas.clientWidth * devicePixelRatio;
    this.canvas.height = this.canvas.clientHeight * devicePixelRatio;
    const pen = this.canvas.getContext('2d');
    pen.scale(devicePixelRatio, devicePixelRatio);
    this.drawAxes(pen);
    const colours = new Map(VERDICTS.map((verdict) => [verdict, colour(verdict)]));
    for (const point of this.points) {
      pen.globalAlpha = point.verdict === 'uncertain' ? 0.3 : 0.65;
      pen.fillStyle = colours.get(point.verdict);
      pen.beginPath();
      pen.arc(...this.pixel(point.x, point.y), 1.8 + 0.5 * Math.log2(point.forms.length), 0, 2 * Math.PI);
      pen.fill();
    }
  }
}

/** @param {Form[]} forms @param {Model} model @returns {HTMLElement} */
function verdictBars(forms, model) {
  const bars = METRICS.map((metric) => {
    const groups = groupBy(forms, (form) => verdictOf(model, form, metric)?.verdict);
    const counts = VERDICTS.map((verdict) => groups.get(verdict)?.length ?? 0);
    return counts.some(Boolean) && [
      make('div', {}, `${metric} `, make('span', {class: 'faint'}, `${counts[1].toLocaleString('en')} differ`)),
      make('div', {class: 'bar'}, VERDICTS.map((verdict, i) => make('span', {
        class: verdict, style: `flex: ${counts[i]}`, title: `${verdict}: ${counts[i]}`}))),
    ];
  });
  return make('figure', {}, make('figcaption', {}, 'Verdicts'), bars,
    make('div', {class: 'legend'}, VERDICTS.map((verdict) => swatch(verdict, verdict))),
    make('p', {class: 'faint'}, 'A larger point has more forms; click it to list them.'));
}

/** @param {string} tone @param {string} meaning @returns {HTMLElement} */
function swatch(tone, meaning) {
  return make('span', {class: tone}, `● ${meaning}`);
}

/** Reads what reports/page/jobs.h describes. @param {string} text @returns {{cycles: number, isKept: boolean}[]} */
function readSamples(text) {
  const [least, keptCount, ...steps] = text.split(' ').map(Number);
  const size = Math.max(1, Math.floor(Math.abs(least) / 2000));
  let place = 0;
  return steps.map((step, i) => {
    place = (i === keptCount ? 0 : place) + step;
    return {cycles: (least + place * size) / 1000, isKept: i < keptCount};
  });
}

/** Each sample of a job as a dot, hollow if it was rejected. @param {Job} job @returns {Child} */
function sampleStrip(job) {
  if (!job.samples) return null;
  const samples = readSamples(job.samples);
  const kept = samples.filter((sample) => sample.isKept).map((sample) => sample.cycles);
  const margin = 0.02 * Math.abs(kept[0]) + 0.005;
  const [low, high] = [Math.min(...kept) - margin, Math.max(...kept) + margin];
  const place = (cycles) => 38 + 114 * Math.min(1, Math.max(0, (cycles - low) / (high - low)));
  return make('svg:svg', {width: 190, height: 18},
    make('svg:title', {}, `${counted(kept.length, 'sample')} kept, ${samples.length - kept.length} rejected`),
    make('svg:line', {x1: 38, x2: 152, y1: 9, y2: 9}),
    make('svg:text', {'x': 33, 'y': 13, 'text-anchor': 'end'}, figure(low)),
    make('svg:text', {x: 157, y: 13}, figure(high)),
    samples.map((sample) => make('svg:circle', {
      cx: place(sample.cycles), cy: 9, r: 3, class: sample.isKept ? 'kept' : 'rejected'})));
}
