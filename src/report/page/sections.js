// The parts of the page. Each takes the JSON report and the words for it.

const chartsOf = row => sampledSides(row).length > 0 && html('div', {class: 'charts'}, distributions(row), samplesOverTime(row));

// The rows that differ only in one number: a parameter, or a part of a name such as copy/4096 or size=4kB.
function sweepsIn(rows) {
  const sweeps = new Map();
  const add = (row, name, parameter, value) => {
    const others = Object.entries(row.params).filter(([key]) => key !== parameter).map(pair => pair.join('='));
    const title = [name, row.device !== 'cpu' && row.device, ...others].filter(Boolean).join(', ');
    const key = JSON.stringify([title, parameter, row.metric]);
    if (value.trim() === '' || !Number.isFinite(Number(value))) return;
    if (!sweeps.has(key)) sweeps.set(key, {title, parameter, points: []});
    sweeps.get(key).points.push({at: Number(value), row});
  };
  for (const row of rows) {
    for (const [parameter, value] of Object.entries(row.params)) add(row, row.name, parameter, value);
    const parts = row.name.replace(/-\d+$/, '').split('/');
    parts.forEach((part, i) => {
      const found = i > 0 && /^(?:(\w+)[:=])?(\d+)(?:([kKMG])i?B?)?$/.exec(part);
      const others = () => parts.map(each => each === part ? '…' : each).join('/');
      if (found) add(row, others(), found[1] ?? 'its argument', `${found[2] * 1024 ** ' KMG'.indexOf(found[3]?.toUpperCase() ?? ' ')}`);
    });
  }
  for (const sweep of sweeps.values()) sweep.points.sort((a, b) => a.at - b.at);
  return [...sweeps.values()].filter(sweep => sweep.points.length > 1).sort((a, b) => b.points.length - a.points.length);
}

function resultsSection(report, words) {
  const items = words.order.map((place, rank) => {
    const row = report.results[place];
    const {title, verdict, sentence} = words.items[place];
    return {row, rank, verdict, sentence, title: row.metric === 'wall' ? title : `${title} (${row.metric})`};
  });
  if (items.length === 0) return false;
  const thresholdOf = row => row.threshold ?? report.threshold ?? 0;
  const extents = report.results.flatMap(row => [row.ratio, ...row.interval ?? []]).filter(ratio => ratio > 0).map(
    ratio => Math.abs(Math.log(ratio)));
  // One scale for all rows, on which a huge change does not hide the threshold.
  const widest = Math.max(most(report.results.map(thresholdOf)), 0.005);
  const reach = Math.min(Math.max(most(extents), 2 * widest), 8 * widest);
  const median = (title, side) => numberColumn(title, item => item.row[side]?.median, (value, item) => formatValue(value, item.row.unit));
  const samples = numberColumn('samples', item => (item.row.b ?? item.row.a)?.n, count => `${count ?? ''}`, '90px');
  const columns = report.results.some(row => row.b || row.verdict) ? [
    nameColumn, verdictColumn, numberColumn('change', item => item.row.ratio, formatRatio, '90px'),
    {title: 'interval and threshold', width: '20%', cell: item => intervalBar(item.row, thresholdOf(item.row), reach, item.verdict)},
    median('A', 'a'), median('B', 'b'), samples] : [nameColumn, median('median', 'a'), samples];
  const detailOf = ({row, sentence}) => [html('p', {}, sentence), row.error && html('pre', {}, row.error),
    row.drift != null && html('p', {class: 'faint'}, `Side A has drifted by ${formatRatio(row.drift)} since it was recorded.`),
    chartsOf(row)];

  const sweeps = html('section', {id: 'sweeps'});
  const showSweeps = passing => {
    const mostCharts = 12;
    const all = sweepsIn(passing.map(item => item.row));
    sweeps.replaceChildren();
    filled(sweeps, {}, all.length === 0 ? [] : [html('h2', {}, 'Against a parameter'),
      all.length > mostCharts && html('p', {class: 'faint'}, `The first ${mostCharts} of ${all.length}. The filter chooses others.`),
      html('div', {class: 'charts'}, all.slice(0, mostCharts).map(parameterChart))]);
  };
  return [html('section', {id: 'results'}, html('h2', {}, 'Results'), itemTable(items, columns, detailOf, showSweeps)), sweeps];
}

function findingsSection(report, {culprits, charts, loose_ends: looseEnds, skipped}) {
  if (culprits.length + charts.length + looseEnds.length === 0) return false;
  const found = [...report.culprits, ...report.other_changes];
  const pointsTable = points => html('details', {}, html('summary', {class: 'faint'}, `The ${points.length} points`),
    factTable([], points.map(point => [point.label, formatRatio(point.ratio), point.subject])));
  const searches = report.searches.map(
    ({measured}, i) => measured.length > 1 && [searchChart(measured, charts[i]), pointsTable(measured)]).filter(Boolean);
  return html('section', {id: 'findings'}, html('h2', {}, 'The search'),
    culprits.map(({who, details, sentences, explanation, hunks, revert}, i) => html('div', {class: 'card'}, html('h3', {}, who), bullets(details),
      sentences.map(sentence => html('p', {}, sentence)),
      hunks && [html('h3', {}, hunks), found[i].hunks.map(hunkView)],
      revert && [html('p', {}, revert), html('details', {}, html('summary', {class: 'faint'}, 'The patch'), html('pre', {}, found[i].revert.patch))],
      found[i].check && [html('p', {}, 'To see it for yourself:'), html('pre', {}, found[i].check)],
      explanationView(found[i].confirmation.explanation, explanation, found[i].hunks ?? []),
      chartsOf(found[i].confirmation))),
    bullets(looseEnds),
    searches[0],
    searches.length > 1 && html('details', {}, html('summary', {class: 'faint'}, `${searches.length - 1} more searches`), searches.slice(1)),
    skipped.length > 0 && [html('p', {}, 'These could not be measured:'), bullets(skipped)]);
}

function trendsSection(report, words) {
  const items = words.order.map((place, rank) => {
    const {changes, creeps, unconfirmed} = report.series[place];
    const series = {...report.series[place], changes: [...changes, ...creeps, ...unconfirmed].sort((a, b) => a.index - b.index)};
    return {series, rank, ...words.items[place], verdict: series.changes.at(-1)?.verdict ?? 'unchanged'};
  });
  const columns = [nameColumn, verdictColumn,
    numberColumn('last change', item => item.series.changes.at(-1)?.ratio, formatRatio, '120px'),
    {title: 'trend', width: '26%', cell: item => sparkline(item.series)},
    numberColumn('now', item => item.series.values.at(-1), (value, item) => formatValue(value, item.series.unit)),
    numberColumn('points', item => item.series.values.length, String, '80px')];
  const detailOf = ({series, sentences}) => [series.values.length > 0 && trendChart(series),
    series.changes.map((change, i) => [html('p', {}, sentences[i]), change.bisect && html('pre', {}, change.bisect)])];
  return html('section', {id: 'trends'},
    words.recent && html('p', {}, html('b', {}, words.recent)),
    report.shared_moves.map((move, i) => [html('p', {}, words.shared[i]), move.bisect && html('pre', {}, move.bisect)]),
    itemTable(items, columns, detailOf));
}

function circumstancesSection(report, words) {
  const facts = Object.entries(words.machine ?? {}).filter(([, value]) => value);
  return [
    report.differences && [html('h2', {}, 'The sides also differ in'),
      factTable(['', 'A', 'B'], report.differences.map(({what, a, b}) => [what, a, b]))],
    words.remarks.length > 0 && [html('h2', {}, 'Notes'), bullets(words.remarks)],
    words.cost && [html('h2', {}, 'How it was measured'),
      html('p', {}, words.cost, report.version && ` By regress ${report.version}, ${report.date}.`),
      report.command && html('pre', {}, report.command),
      report.runs > 0 && facts.length > 0 && html('div', {class: 'facts'}, factTable([], facts))]];
}

