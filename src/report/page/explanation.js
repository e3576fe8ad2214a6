// Why a row changed: its functions, a differential flame graph, and the diff.

function stackTree(stacks) {
  const nodeFor = (name, parent) => ({name, parent, a: 0, b: 0, children: new Map()});
  const root = nodeFor('all');
  for (const {frames, a, b} of stacks) {
    let node = root;
    const path = [root, ...frames.map(name => {
      if (!node.children.has(name)) node.children.set(name, nodeFor(name, node));
      return node = node.children.get(name);
    })];
    for (const each of path) Object.assign(each, {a: each.a + a, b: each.b + b});
  }
  return root;
}

// A frame is as wide as its time on both sides together, so what only one side has is seen too.
function flameGraph({stacks, functions, unit}) {
  const verdicts = new Map(functions.filter(({verdict}) => verdict === 'regressed' || verdict === 'improved').flatMap(
    ({name, includes, verdict}) => [name, ...includes].map(each => [each, verdict])));
  const describe = ({name, a, b}) => `${name}: ${formatValue(a, unit)} → ${formatValue(b, unit)}`;
  const graph = html('div', {class: 'flame'});
  const readout = html('p', {class: 'name'});
  const bar = node => html('button', {class: verdicts.get(node.name), title: describe(node), click: () => zoomTo(node),
    mouseover: () => readout.textContent = describe(node)}, node.name);
  let top;
  const isWideEnough = node => node.a + node.b > 0.005 * (top.a + top.b);
  const branch = node => [bar(node), html('div', {class: 'callees'}, [...node.children.values()].filter(isWideEnough).map(child => {
    const box = html('div', {}, branch(child));
    box.style.width = `${100 * (child.a + child.b) / (node.a + node.b)}%`;
    return box;
  }))];
  const callersOf = node => node.parent ? [...callersOf(node.parent), bar(node.parent)] : [];
  function zoomTo(node) {
    top = node;
    graph.replaceChildren();
    filled(graph, {}, [callersOf(node), branch(node)]);
    readout.textContent = describe(node);
  }
  zoomTo(stackTree(stacks));
  return html('figure', {}, html('figcaption', {}, 'Stacks of both sides. Only a function that was shown to have changed has colour:',
    html('b', {class: 'regressed'}, 'slower'), html('b', {class: 'improved'}, 'faster'), '. Click a frame to zoom.'), graph, readout);
}

function hunkView({file, line, patch, blamed}) {
  const kinds = {'+': 'plus', '-': 'minus'};
  return html('div', {class: blamed ? 'hunk blamed' : 'hunk'},
    html('p', {class: 'name'}, `${file}:${line}`, blamed && html('b', {class: 'regressed'}, ' in a function that has changed')),
    html('pre', {}, patch.trimEnd().split('\n').map(text => html('span', {class: kinds[text[0]] ?? 'faint'}, `${text}\n`))));
}

// The hunks in `shown` stand elsewhere on the page.
function explanationView(explanation, words, shown = []) {
  if (!explanation) return false;
  const [titles, ...rows] = words.table;
  const diff = explanation.diff.filter(hunk => !shown.some(({file, line}) => file === hunk.file && line === hunk.line));
  const blamed = diff.filter(hunk => hunk.blamed);
  const others = diff.filter(hunk => !hunk.blamed);
  return html('div', {class: 'explanation'}, words.sentences.map(sentence => html('p', {}, html('b', {}, sentence))),
    rows.length > 0 && factTable(titles, rows), explanation.stacks.length > 0 && flameGraph(explanation), blamed.map(hunkView),
    others.length > 0 && html('details', {}, html('summary', {class: 'faint'}, blamed.length + shown.length > 0 ? 'The rest of the diff' : 'The diff'),
      others.map(hunkView)));
}

function explanationsSection(report, words) {
  const cards = words.order.filter(place => report.results[place].explanation).map(place => html('div', {class: 'card'},
    html('h3', {}, words.items[place].title), explanationView(report.results[place].explanation, words.items[place].explanation)));
  return cards.length > 0 && html('section', {id: 'why'}, html('h2', {}, 'Why'), cards);
}
