// Charts, as SVG.

// From values to pixels, with round ticks. `exact` names the ticks instead.
function axis(values, unit, {log = false, fromZero = false, exact} = {}) {
  const bend = log ? Math.log : value => value;
  let low = bend(fromZero ? Math.min(0, least(values)) : least(values));
  let high = bend(most(values));
  const padding = (high - low || Math.abs(high) || 1) * 0.04;
  if (!fromZero) low -= padding;
  high += padding;
  const share = value => (bend(value) - low) / (high - low);
  if (exact) return {share, ticks: exact};
  const [name, size] = multipleFor(high, unit);
  const rough = (high - low) / size / 6;
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = power * [1, 2, 5, 10].find(factor => factor * power >= rough);
  const ticks = [];
  for (let at = Math.ceil(low / size / step); at * step <= high / size && ticks.length < 8; ++at) {
    ticks.push([at * step * size, `${Number((at * step).toPrecision(10))} ${name}`.trim()]);
  }
  return {share, ticks};
}

// An axis for things in a row, of which only so many are named.
function rowAxis(count, labelOf, mostLabels) {
  const step = Math.ceil(count / mostLabels);
  const places = Array.from({length: Math.ceil(count / step)}, (_, i) => i * step);
  return axis([0, count - 1], '', {exact: places.map(place => [place, labelOf(place)])});
}

// `draw` gets the functions that place a value across and up, and gives the marks.
function chart(caption, across, up, draw, width = 520) {
  const [height, left, right, top, bottom] = [200, 78, 24, 14, 24];
  const x = value => (left + across.share(value) * (width - left - right)).toFixed(1);
  const y = value => (height - bottom - Math.min(Math.max(up.share(value), 0), 1) * (height - top - bottom)).toFixed(1);
  return html('figure', {}, html('figcaption', {}, caption),
    svg('svg', {viewBox: `0 0 ${width} ${height}`, role: 'img'},
      up.ticks.map(([value, label]) => [
        svg('line', {class: 'grid', x1: left, x2: width - right, y1: y(value), y2: y(value)}),
        svg('text', {x: left - 6, y: y(value), dy: 4, 'text-anchor': 'end'}, label)]),
      across.ticks.map(([value, label]) => svg('text', {x: x(value), y: height - 6, 'text-anchor': 'middle'}, label)),
      draw(x, y, {top, floor: height - bottom})));
}

const polyline = (points, style) => svg('polyline', {class: `stroke ${style}`, points: points.join(' ')});
const dot = (cx, cy, style, tip, r = 3) => svg('circle', {class: `fill ${style}`, cx, cy, r}, svg('title', {}, tip));
const upright = (x, {top, floor}, style) => polyline([[x, top], [x, floor]], `dashed ${style}`);
const legend = sides => sides.map(side => html('b', {class: side}, `● ${side.toUpperCase()}`));
const sampledSides = row => ['a', 'b'].filter(side => row[side]?.samples?.length > 0);

// The values that set a scale. A stray one far out would flatten the rest, so it is drawn at the edge.
function bulkOf(values) {
  const [low, high] = [quantile(values, 0.02), quantile(values, 0.98)];
  return high > low ? values.filter(value => value >= 2 * low - high && value <= 2 * high - low) : values;
}

function distributions(row) {
  const sides = sampledSides(row);
  const bulk = bulkOf(sides.flatMap(side => row[side].samples));
  const bins = Math.min(40, Math.max(12, Math.round(2.5 * Math.sqrt(bulk.length))));
  const span = most(bulk) - least(bulk) || Math.abs(bulk[0]) / 10 || 1;
  const low = (most(bulk) + least(bulk) - span) / 2;
  const shares = sides.map(side => {
    const counts = Array(bins).fill(0);
    for (const value of row[side].samples) {
      counts[Math.min(Math.max(Math.floor((value - low) / span * bins), 0), bins - 1)] += 100 / row[side].samples.length;
    }
    return counts;
  });
  const edge = bin => low + span * bin / bins;
  return chart(['Distribution, with medians', legend(sides)], axis([low, low + span], row.unit),
    axis(shares.flat(), '%', {fromZero: true}), (x, y, frame) => sides.map((side, i) => [
      shares[i].map((share, bin) => share > 0 && svg('rect', {
        class: `wash ${side}`, x: x(edge(bin)), y: y(share),
        width: Math.max(x(edge(bin + 1)) - x(edge(bin)) - 1, 1), height: (y(0) - y(share)).toFixed(1)})),
      upright(x(row[side].median), frame, side)]));
}

function samplesOverTime(row) {
  const sides = sampledSides(row);
  const count = most(sides.map(side => row[side].samples.length));
  return chart(['Samples, in the order measured', legend(sides)], rowAxis(count, place => `${place + 1}`, 8),
    axis(bulkOf(sides.flatMap(side => row[side].samples)), row.unit), (x, y) => sides.map(side => [
      polyline(row[side].samples.map((value, i) => [x(i), y(value)]), side),
      count <= 100 && row[side].samples.map((value, i) => dot(x(i), y(value), side, formatValue(value, row.unit), 2))]));
}

// `reach` is the log ratio at either edge. A change beyond it is an arrow.
function intervalBar(row, threshold, reach, style) {
  if (row.ratio == null) return '';
  const at = ratio => Math.min(Math.max(50 + 48 * Math.log(Math.max(ratio, 1e-9)) / reach, 2), 98);
  const stretch = (name, low, high) => html('i', {class: name, style: `left:${at(low)}%;width:${at(high) - at(low)}%`});
  const beyond = {2: 'below', 98: 'above'}[at(row.ratio)] ?? '';
  const range = row.interval ? ` (${row.interval.map(formatRatio).join(' to ')})` : '';
  return html('div', {class: `interval ${style}`,
    title: `${formatRatio(row.ratio)}${range}, against a threshold of ${Number((100 * threshold).toPrecision(3))}%`},
  stretch('band', 1 - threshold, 1 + threshold), html('i', {class: 'zero'}),
  row.interval && stretch('range', ...row.interval), html('i', {class: `dot ${beyond}`, style: `left:${at(row.ratio)}%`}));
}

function searchChart(points, {title, blamed}) {
  const percent = point => 100 * (point.ratio - 1);
  const bounds = point => (point.interval ?? [point.ratio]).map(ratio => percent({ratio}));
  return chart(title, rowAxis(points.length, place => (points[place].label ?? points[place].id).slice(-12), 12),
    axis(points.flatMap(bounds), '%'), (x, y, frame) => [
      polyline(points.map((point, i) => [x(i), y(percent(point))]), 'faint'),
      points.map((point, i) => [
        polyline(bounds(point).map(bound => [x(i), y(bound)]), 'a'),
        blamed.includes(point.id) && [upright(x(i), frame, 'regressed'),
          svg('text', {class: 'fill regressed', x: x(i), y: 10, 'text-anchor': 'middle'}, 'culprit')],
        dot(x(i), y(percent(point)), blamed.includes(point.id) ? 'regressed' : 'a',
          `${point.label} ${point.subject ?? ''}: ${formatRatio(point.ratio)}`, 4.5)])], 1100);
}

// Each point has the parameter's value and a row. A time is turned into a rate.
function parameterChart({title, parameter, points}) {
  const {unit, better} = points[0].row;
  const isTime = unit === 's';
  const sides = ['a', 'b'].filter(side => points.some(point => point.row[side]?.median > 0));
  const measured = side => points.filter(point => point.row[side]?.median > 0).map(
    point => [point.at, isTime ? 1 / point.row[side].median : point.row[side].median]);
  const places = points.map(point => point.at);
  const step = Math.ceil(places.length / 8);
  const shown = isTime ? '/s' : unit;
  return sides.length > 0 && chart(
    [`${title}: ${isTime || better === 'higher' ? 'throughput' : points[0].row.metric} against ${parameter}`, legend(sides)],
    axis(places, '', {log: places[0] > 0 && places.at(-1) / places[0] >= 8,
      exact: places.filter((_, i) => i % step === 0).map(place => [place, `${place}`])}),
    axis(sides.flatMap(measured).map(([, value]) => value), shown, {fromZero: true}),
    (x, y) => sides.map(side => [polyline(measured(side).map(([at, value]) => [x(at), y(value)]), side),
      measured(side).map(([at, value]) => dot(x(at), y(value), side, `${at}: ${formatValue(value, shown)}`))]));
}

function trendChart({values, commits, changes, unit}) {
  const scale = [...bulkOf(values), ...changes.flatMap(change => [change.before, change.after])];
  return chart('By commit, oldest first', rowAxis(values.length, place => commits[place].slice(0, 10), 10),
    axis(scale, unit), (x, y, frame) => [
      values.length > 400 ? polyline(values.map((value, i) => [x(i), y(value)]), 'a') : values.map(
        (value, i) => dot(x(i), y(value), 'a', `${commits[i]}: ${formatValue(value, unit)}`, 2.2)),
      changes.map(({index, verdict, ratio}) => [upright(x(index - 0.5), frame, verdict),
        svg('text', {class: `fill ${verdict}`, x: x(index), y: 10, 'text-anchor': 'middle'}, formatRatio(ratio))])], 1100);
}

function sparkline({values, changes}) {
  if (values.length < 2) return '';
  const columns = Math.min(values.length, 80);
  const medians = Array.from({length: columns}, (_, i) => quantile(
    values.slice(Math.floor(i * values.length / columns), Math.floor((i + 1) * values.length / columns)), 0.5));
  const low = least(medians);
  const span = Math.max(most(medians) - low, Math.abs(low) / 10) || 1;
  return svg('svg', {class: 'spark', viewBox: `0 0 ${columns - 1} 26`, preserveAspectRatio: 'none'},
    polyline(medians.map((value, i) => [i, (23 - 20 * (value - low) / span).toFixed(1)]), 'a'),
    changes.map(change => upright(change.index * columns / values.length - 0.5, {top: 0, floor: 26}, change.verdict)));
}

