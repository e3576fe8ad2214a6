// A table that sorts, filters, and opens a row's details.

// Items have a title and a verdict, and come in the first order to show. A column has a `title`, a `cell` and
// a `width`, and sorts by its `key`. `onShow` is told which items pass the filter.
function itemTable(items, columns, detailOf, onShow = () => {}) {
  const rowsAtOnce = 250;
  const hidden = new Set();
  const nodes = new Map();
  const details = new Map();
  let sorted = items;
  let limit = rowsAtOnce;

  const search = html('input', {type: 'search', placeholder: 'Filter by name', 'aria-label': 'Filter by name', input: () => show()});
  const count = html('span', {class: 'faint', role: 'status'});
  const body = html('tbody');
  const more = html('button', {click: () => { limit = Infinity; show(); }});

  function toggle(item) {
    const row = nodeOf(item);
    if (details.has(item)) {
      details.get(item).remove();
      details.delete(item);
    } else {
      details.set(item, html('tr', {class: 'detail'}, html('td', {colspan: columns.length}, detailOf(item))));
      row.after(details.get(item));
    }
    row.setAttribute('aria-expanded', details.has(item));
  }

  function nodeOf(item) {
    if (!nodes.has(item)) {
      nodes.set(item, html('tr', {class: 'item', tabindex: 0, 'aria-expanded': false,
        click: () => toggle(item), keydown: event => event.key === 'Enter' && toggle(item)},
      columns.map(column => html('td', {class: column.style}, column.cell(item)))));
    }
    return nodes.get(item);
  }

  function show() {
    const words = search.value.toLowerCase().split(/\s+/);
    const passing = sorted.filter(
      item => !hidden.has(item.verdict) && words.every(word => item.title.toLowerCase().includes(word)));
    body.replaceChildren();
    filled(body, {}, passing.slice(0, limit).map(item => [nodeOf(item), details.get(item)]));
    count.textContent = `${passing.length} of ${items.length}`;
    more.textContent = `Show all ${passing.length}`;
    more.hidden = passing.length <= limit;
    onShow(passing);
  }

  function sortBy(column, header) {
    const sign = header.getAttribute('aria-sort') === 'ascending' ? -1 : 1;
    for (const each of header.parentNode.children) each.removeAttribute('aria-sort');
    header.setAttribute('aria-sort', sign > 0 ? 'ascending' : 'descending');
    const names = new Intl.Collator('en', {numeric: true});
    const compare = (a, b) => {
      if (a == null || b == null) return (a == null) - (b == null);
      return sign * (typeof a === 'string' ? names.compare(a, b) : a - b);
    };
    sorted = [...items].sort((a, b) => compare(column.key(a), column.key(b)));
    show();
  }

  function chip(verdict) {
    const click = event => {
      if (!hidden.delete(verdict)) hidden.add(verdict);
      event.currentTarget.setAttribute('aria-pressed', !hidden.has(verdict));
      show();
    };
    return html('button', {class: verdict, 'aria-pressed': true, click},
      `${items.filter(item => item.verdict === verdict).length} ${verdict}`);
  }

  const headers = columns.map(column => html('th', {class: column.style === 'number' ? 'number' : undefined, style: `width:${column.width}`},
    column.key ? html('button', {click: event => sortBy(column, event.currentTarget.parentNode)}, column.title) : column.title));
  const verdicts = [...new Set(items.map(item => item.verdict))];
  show();
  if (items.length > 0) toggle(items[0]);
  return [items.length > 1 && html('div', {class: 'controls'}, search, verdicts.length > 1 && verdicts.filter(Boolean).map(chip), count),
    html('div', {class: 'scroller'}, html('table', {class: 'results'}, html('thead', {}, html('tr', {}, headers)), body)),
    html('p', {}, more)];
}

const nameColumn = {title: 'benchmark', style: 'name', width: 'auto', cell: item => item.title, key: item => item.title};
const verdictColumn = {title: 'verdict', width: '110px', key: item => item.rank,
  cell: item => html('span', {class: item.verdict}, item.verdict)};
const numberColumn = (title, key, format, width = '104px') =>
  ({title, style: 'number', width, key, cell: item => format(key(item), item)});

function factTable(titles, rows) {
  return html('table', {}, titles.length > 0 && html('tr', {}, titles.map(title => html('th', {}, title))),
    rows.map(row => html('tr', {}, row.map(cell => html('td', {}, cell)))));
}

