// Elements and numbers. A child that is a string always becomes text.

function filled(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === 'function') node.addEventListener(name, value);
    else if (value !== undefined) node.setAttribute(name, value);
  }
  for (const child of children.flat(Infinity)) {
    if (child) node.append(child);
  }
  return node;
}

const html = (tag, attributes = {}, ...children) => filled(document.createElement(tag), attributes, children);
const svg = (tag, attributes = {}, ...children) =>
  filled(document.createElementNS('http://www.w3.org/2000/svg', tag), attributes, children);
const bullets = texts => texts.length > 0 && html('ul', {}, texts.map(text => html('li', {}, text)));

const least = numbers => numbers.reduce((a, b) => Math.min(a, b), Infinity);
const most = numbers => numbers.reduce((a, b) => Math.max(a, b), -Infinity);
const quantile = (numbers, share) => Float64Array.from(numbers).sort()[Math.round(share * (numbers.length - 1))];

const sizes = [['B', 1], ['KiB', 2 ** 10], ['MiB', 2 ** 20], ['GiB', 2 ** 30]];
const multiples = new Map([['s', [['ns', 1e-9], ['µs', 1e-6], ['ms', 1e-3], ['s', 1]]], ['B', sizes],
  ['B/s', sizes.map(([name, size]) => [`${name}/s`, size])]]);

// The name and size of the unit's multiple that suits the value.
function multipleFor(value, unit) {
  const known = multiples.get(unit) ?? [['', 1], ['k', 1e3], ['M', 1e6], ['G', 1e9]].map(
    ([prefix, size]) => [`${prefix}${unit.startsWith('/') ? '' : ' '}${unit}`.trim(), size]);
  return known.findLast(([, size]) => Math.abs(value) >= 0.9995 * size) ?? known[0];
}

function formatValue(value, unit) {
  if (value == null) return '';
  const [name, size] = multipleFor(value, unit);
  const shown = value / size;
  return `${Math.abs(shown) >= 999.5 ? Math.round(shown) : shown.toPrecision(3)} ${name}`.trim();
}

function formatRatio(ratio) {
  if (ratio == null) return '';
  if (ratio >= 2) return `×${formatValue(ratio, '')}`;
  return `${ratio < 1 ? '−' : '+'}${Math.abs(100 * (ratio - 1)).toFixed(1)}%`;
}

