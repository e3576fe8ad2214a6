// Replaces the plain text, which stays where scripts may not run.

function themeButton() {
  const button = html('button', {id: 'theme', click: () => use(document.documentElement.dataset.theme !== 'dark')});
  function use(isDark) {
    document.documentElement.dataset.theme = isDark ? 'dark' : 'light';
    button.textContent = isDark ? 'Light' : 'Dark';
  }
  const system = matchMedia('(prefers-color-scheme: dark)');
  system.addEventListener('change', () => use(system.matches));
  use(system.matches);
  return button;
}

function page({report, words}) {
  const [, kind, outcome, rest] = /^(Performance gate: |Bisect: |Benchmarks: )(\w+)(.*)/s.exec(words.heading) ?? [, words.heading];
  const sides = report.sides ?? [];
  const findings = words.findings && findingsSection(report, words.findings);
  const results = report.series ? trendsSection(report, words) : [resultsSection(report, words), explanationsSection(report, words)];
  return html('main', {},
    html('header', {}, html('h1', {}, kind, outcome && html('span', {class: outcome}, outcome), rest), themeButton()),
    [...report.rule_changes ?? [], ...report.cautions ?? []].map(change => html('p', {}, html('b', {}, change))),
    html('p', {}, words.tally),
    sides.map((side, i) => html('p', {class: 'faint'},
      sides.length > 1 && html('b', {class: i === 0 ? 'a' : 'b'}, `${String.fromCharCode(65 + i)} `), side.description)),
    report.gate ? [results, findings] : [findings, results],
    circumstancesSection(report, words));
}

document.querySelector('main').replaceWith(page(JSON.parse(document.getElementById('data').textContent)));
