// Values under the pointer or the arrow keys, and zoom. They are read back from what reports/svg/ drew.
'use strict';

const SQUARE = 10000;
const commits = [...document.querySelectorAll('#commits li')].map(item => item.textContent);

function svgElement(tag, attributes, text = '') {
  const made = document.createElementNS('http://www.w3.org/2000/svg', tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  made.textContent = text;
  return made;
}

function rulerFrom(description) {
  const [spacing, from, to] = description.split(' ').map((word, i) => (i ? Number(word) : word));
  // `grain` is how finely the share is known.
  const label = (share, grain = 1 / SQUARE, digits = 15) => {
    const value = from + share * (to - from);
    if (spacing === 'commits') return commits[Math.round(value)] ?? '';
    if (spacing === 'change') return `${value > 0 ? '+' : ''}${(100 * Math.expm1(0.05 * Math.sinh(value))).toFixed(2)}%`;
    if (spacing === 'log') return String(Number((10 ** value).toPrecision(3)));
    const unit = 10 ** Math.ceil(Math.log10(grain * (to - from)));
    return String(Number((Math.round(value / unit) * unit).toPrecision(digits)));
  };
  const notches = (start, end) => {
    const rough = ((end - start) * (to - from)) / (spacing === 'commits' ? 3 : 5);
    const power = Math.max(10 ** Math.floor(Math.log10(rough)), spacing === 'commits' ? 1 : 0);
    const step = power * [1, 2, 5, 10].find(factor => factor * power >= rough);
    const first = Math.ceil((from + start * (to - from)) / step);
    return [0, 1, 2, 3, 4, 5].map(i => (first + i) * step)
      .map(value => ({share: (value - from) / (to - from), value}))
      .filter(({share}) => share <= end)
      .map(({share, value}) => ({share, text: spacing === 'commits' ? label(share).split(' ')[0] : Number(value.toPrecision(8))}));
  };
  return {label, notches, leastMove: spacing === 'commits' ? 0 : 0.01};
}

function pointsOf(path) {
  path.points ??= [...path.getAttribute('d').replaceAll('h0', '').matchAll(/(\d+) (\d+\.?(\d*))/g)].map(([, x, y, decimals]) => (
    {across: x / SQUARE, up: 1 - y / SQUARE, grain: 10 ** -decimals.length / SQUARE}));
  return path.points;
}

function nearest(points, share) {
  return points.reduce((best, point) => (Math.abs(point.across - share) < Math.abs(best.across - share) ? point : best));
}

function stepsFrom({steps}) {
  return [...(steps ?? '').matchAll(/(\S+) (\S+)/g)].map(([, across, step]) => ({across: Number(across), step}));
}

class Plots {
  constructor(figure) {
    this.figure = figure;
    this.panels = [...figure.querySelectorAll('.panel')];
    this.across = rulerFrom(this.panels[0].dataset.across);
    this.steps = stepsFrom(this.panels[0].dataset);
    this.zooms = figure.classList.contains('zooms');
    [this.start, this.end, this.pointer] = [0, 1, 0.5];
    this.readout = figure.appendChild(element('output', {hidden: true}));
    for (const panel of this.panels) this.listenTo(panel);
    if (this.zooms) this.addButtons();
  }

  // From a share of the panel's width to one of the whole axis.
  onAxis(share) {
    return this.start + share * (this.end - this.start);
  }

  listenTo(panel) {
    const drawing = panel.ownerSVGElement;
    const height = panel.querySelector('.frame').getAttribute('height');
    panel.cursor = panel.appendChild(svgElement('rect', {class: 'cursor', height, width: 0}));
    const shareAt = event => {
      const box = drawing.getBoundingClientRect();
      return Math.min(Math.max((event.clientX - box.left) / box.width, 0), 1);
    };
    drawing.tabIndex = 0;
    drawing.onpointerdown = event => {
      drawing.setPointerCapture(event.pointerId);
      this.dragStart = this.zooms ? shareAt(event) : undefined;
      this.point(panel, shareAt(event));
    };
    drawing.onpointermove = event => this.point(panel, shareAt(event));
    drawing.onpointerup = event => {
      const [from, to] = [this.dragStart ?? shareAt(event), shareAt(event)].sort((one, other) => one - other);
      this.dragStart = undefined;
      if (to - from <= 0.01) return;
      this.show(this.onAxis(from), this.onAxis(to));
      this.leave();
    };
    drawing.onpointercancel = () => {
      this.dragStart = undefined;
      this.leave();
    };
    // A finger leaves with each tap, and a panel loses the focus as a drag begins in another.
    drawing.onpointerleave = event => event.pointerType === 'mouse' && this.leave();
    drawing.onblur = event => this.figure.contains(event.relatedTarget) || this.leave();
    drawing.onkeydown = event => {
      const way = {ArrowLeft: -1, ArrowRight: 1}[event.key];
      if (way) this.point(panel, this.nextShare(panel, way));
    };
  }

  curvesIn(panel) {
    return [...panel.querySelectorAll('[data-name]')].filter(path => pointsOf(path).length);
  }

  nextShare(panel, way) {
    const shares = this.curvesIn(panel).flatMap(pointsOf).map(({across}) => (across - this.start) / (this.end - this.start));
    const ahead = shares.filter(share => way * (share - this.pointer) > this.across.leastMove && share >= 0 && share <= 1);
    return ahead.reduce((best, share) => (way * (share - best) < 0 ? share : best), ahead[0] ?? this.pointer);
  }

  point(panel, share) {
    this.pointer = share;
    const from = this.dragStart ?? share;
    for (const {cursor} of this.panels) {
      cursor.setAttribute('x', `${100 * Math.min(from, share)}%`);
      cursor.setAttribute('width', `${Math.max(100 * Math.abs(share - from), 0.2)}%`);
    }
    const up = rulerFrom(panel.dataset.up);
    const points = this.curvesIn(panel).map(path => ({name: path.dataset.name, ...nearest(pointsOf(path), this.onAxis(share))}));
    if (!points.length) return;
    const [{across}] = points;
    this.readout.textContent = [
      `${panel.dataset.axis}: ${this.across.label(across)}`,
      ...(this.steps.length ? [`${this.panels[0].dataset.stepName}: ${nearest(this.steps, across).step}`] : []),
      ...points.map(point => `${point.name || 'value'}: ${up.label(point.up, point.grain, 3)}`),
    ].join('\n');
    const top = panel.getBoundingClientRect().top - this.figure.getBoundingClientRect().top;
    Object.assign(this.readout.style, {top: `${top + 8}px`, left: share > 0.5 ? '3.3rem' : '', right: share > 0.5 ? '' : '1.6rem'});
    this.readout.hidden = false;
  }

  leave() {
    this.readout.hidden = true;
    for (const {cursor} of this.panels) cursor.setAttribute('width', 0);
  }

  show(start, end) {
    const width = Math.min(Math.max(end - start, 0.005), 1);
    this.start = Math.min(Math.max(start, 0), 1 - width);
    this.end = this.start + width;
    const place = share => `${(100 * (share - this.start)) / width}%`;
    for (const panel of this.panels) {
      panel.querySelector('.curves').setAttribute('viewBox', `${this.start * SQUARE} 0 ${width * SQUARE} ${SQUARE}`);
      const y = Number(panel.cursor.getAttribute('height')) + 15;
      panel.querySelector('.notches').replaceChildren(
        ...this.across.notches(this.start, this.end).map(({share, text}) => svgElement('text', {class: 'across', x: place(share), y}, text)));
      for (const marker of panel.querySelectorAll('.marker')) {
        const at = Number(marker.dataset.at);
        marker.setAttribute('x', place(at));
        marker.style.display = at < this.start || at > this.end ? 'none' : '';
      }
    }
  }

  addButtons() {
    const buttons = element('span', {className: 'zoom', title: 'Or drag across a panel'});
    for (const [textContent, ariaLabel, from, to] of [
      ['\u2190', 'Earlier', -0.5, 0.5], ['+', 'Zoom in', 0.25, 0.75], ['\u2212', 'Zoom out', -0.5, 1.5], ['\u2192', 'Later', 0.5, 1.5],
    ]) {
      buttons.append(element('button', {textContent, ariaLabel, onclick: () => this.show(this.onAxis(from), this.onAxis(to))}));
    }
    buttons.append(element('button', {textContent: 'All', onclick: () => this.show(0, 1)}));
    this.figure.querySelector('figcaption').prepend(buttons);
  }
}

for (const figure of document.querySelectorAll('figure.plots')) new Plots(figure);
