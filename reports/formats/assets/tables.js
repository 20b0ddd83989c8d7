// Sorting, filtering and copying. The page is whole without them.
'use strict';

function element(tag, properties) {
  return Object.assign(document.createElement(tag), properties);
}

// "+3.1%" and "2.5x" compare as the ratios that they stand for, and "12k" and "3 MiB" as their amounts.
function figureIn(text) {
  const match = /^([+-]?)(\d+(?:\.\d+)?) ?(%|k\b|M\b|[KMGT]iB)?/.exec(text);
  if (!match) return NaN;
  const [, sign, digits, unit] = match;
  const number = Number(sign + digits);
  if (unit === '%') return sign ? 1 + number / 100 : number;
  return number * ({k: 1e3, M: 1e6, KiB: 2 ** 10, MiB: 2 ** 20, GiB: 2 ** 30, TiB: 2 ** 40}[unit] ?? 1);
}

// A case's rows stay together, and go by the largest of them.
function keyInColumn(body, column) {
  const texts = [...body.querySelectorAll(':scope > tr[class]')].map(row => row.cells[column].textContent);
  return {figure: Math.max(...texts.map(figureIn).filter(Number.isFinite)), text: texts[0] ?? ''};
}

function keyInTitle(body) {
  return {figure: 0, text: body.rows[0].cells[0].textContent};
}

function sortBy(table, button, keyOf) {
  const wasDescending = button.dataset.order === 'descending';
  for (const other of table.tHead.querySelectorAll('button')) {
    delete other.dataset.order;
    other.parentNode.ariaSort = null;
  }
  button.dataset.order = button.parentNode.ariaSort = wasDescending ? 'ascending' : 'descending';
  const keyed = [...table.tBodies].map(body => ({body, ...keyOf(body)}));
  const ascending = (one, other) => one.figure - other.figure || one.text.localeCompare(other.text, 'en', {numeric: true});
  keyed.sort((one, other) => (wasDescending ? ascending(one, other) : ascending(other, one)));
  table.append(...keyed.map(({body}) => body));
}

function addFilter(table) {
  const filter = element('input', {type: 'search', placeholder: 'Filter rows', ariaLabel: 'Filter rows'});
  const textOf = body => [...body.querySelectorAll(':scope > tr > th, :scope > tr[class] > td')].map(cell => cell.textContent).join(' ');
  filter.addEventListener('input', () => {
    const words = filter.value.toLowerCase().split(' ');
    for (const body of table.tBodies) {
      const text = textOf(body).toLowerCase();
      body.hidden = !words.every(word => text.includes(word));
    }
  });
  table.parentNode.before(filter);
}

for (const table of document.querySelectorAll('table')) {
  if (table.tBodies.length < 2) continue;
  const sorter = (textContent, keyOf) => element('button', {textContent, onclick: event => sortBy(table, event.target, keyOf)});
  for (const header of table.tHead.rows[0].cells) {
    header.replaceChildren(sorter(header.textContent, body => keyInColumn(body, header.cellIndex)));
  }
  if (table.querySelector('tbody th')) table.tHead.rows[0].cells[0].prepend(sorter(table.dataset.group || 'name', keyInTitle));
  if (table.tBodies.length > 3) addFilter(table);
}

// Where the columns do not fit, as on a phone, each row's cells flow under their titles.
function fitTables() {
  for (const frame of document.querySelectorAll('.table')) {
    frame.classList.remove('stacked');
    if (frame.scrollWidth <= frame.clientWidth) continue;
    const titles = [...frame.querySelector('thead tr').cells].map(header => header.lastChild?.textContent ?? '');
    for (const cell of frame.querySelectorAll('tr[class] > td')) cell.dataset.title = titles[cell.cellIndex];
    frame.classList.add('stacked');
  }
}
fitTables();
addEventListener('resize', fitTables);

for (const spark of document.querySelectorAll('tbody:has(details) .spark')) {
  spark.onclick = () => spark.closest('tbody').querySelector('details').toggleAttribute('open');
}

for (const command of document.querySelectorAll('.command')) {
  const button = element('button', {textContent: 'Copy'});
  button.onclick = () => {
    getSelection().selectAllChildren(command);
    // A page that is not served securely has no clipboard, and then the selection must do.
    navigator.clipboard?.writeText(command.textContent).then(() => (button.textContent = 'Copied'), () => {});
  };
  command.after(button);
}
