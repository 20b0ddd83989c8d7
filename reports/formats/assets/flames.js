// A flame graph zooms to the frame that is clicked, and marks those that are searched for.
'use strict';

for (const figure of document.querySelectorAll('figure.flames')) {
  const frames = [...figure.querySelectorAll('.flame')].map(node => {
    const [start, width, top] = ['x', 'width', 'y'].map(name => parseFloat(node.getAttribute(name)));
    return {node, start, end: start + width, top, label: node.querySelector('text').textContent.toLowerCase()};
  });

  const zoomTo = chosen => {
    const rounding = 0.001;
    const across = share => Math.min(Math.max((share - chosen.start) / (chosen.end - chosen.start), 0), 1) * 100;
    for (const frame of frames) {
      const isShown = frame.end > chosen.start + rounding && frame.start < chosen.end - rounding;
      frame.node.style.display = isShown ? '' : 'none';
      frame.node.setAttribute('x', `${across(frame.start)}%`);
      frame.node.setAttribute('width', `${across(frame.end) - across(frame.start)}%`);
    }
  };
  for (const frame of frames) frame.node.onclick = () => zoomTo(frame);

  const search = element('input', {type: 'search', placeholder: 'Search frames', ariaLabel: 'Search frames'});
  const matched = element('span', {role: 'status'});
  search.oninput = () => {
    const wanted = search.value.toLowerCase();
    // A frame comes before those that it calls, which must not count again.
    let share = 0;
    let countedTo = 0;
    for (const frame of frames) {
      const isFound = frame.node.classList.toggle('found', wanted !== '' && frame.label.includes(wanted));
      if (!isFound || frame.end <= countedTo) continue;
      share += frame.end - Math.max(frame.start, countedTo);
      countedTo = frame.end;
    }
    matched.textContent = wanted === '' ? '' : ` ${share.toFixed(1)}% match`;
  };
  figure.querySelector('figcaption').after(search, element('button', {textContent: 'Reset', onclick: () => zoomTo(frames[0])}), matched);
}
