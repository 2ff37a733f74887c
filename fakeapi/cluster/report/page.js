// Draws the report from the JSON in the page. Whatever came from the cluster is added as a text node, never as markup.

const PAGE = 200; // so many rows are drawn at a time, which keeps a long history quick
const { runs, beside } = JSON.parse(document.getElementById("data").textContent);

function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  for (const child of children.flat()) node.append(child);
  return node;
}
const html = (tag, attributes, ...children) => fill(document.createElement(tag), attributes, children);
const svg = (tag, attributes, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
const note = (text) => html("p", { class: "faint" }, text);
const clock = (seconds) => new Date(seconds * 1000).toISOString().slice(11, 23);
const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

function groupedBy(items, keyOf) {
  const groups = new Map();
  for (const item of items) {
    if (!groups.has(keyOf(item))) groups.set(keyOf(item), []);
    groups.get(keyOf(item)).push(item);
  }
  return groups;
}

function paged(items, draw) {
  const more = html("button", {});
  const list = html("div", { class: "scrolls" }, more);
  let shown = 0;
  more.onclick = () => {
    more.before(...items.slice(shown, shown + PAGE).map(draw));
    shown += PAGE;
    more.textContent = `Show more (${items.length - shown} left)`;
    if (shown >= items.length) more.remove();
  };
  more.onclick();
  return list;
}

function trouble(run) {
  return run.trouble ? html("pre", {}, run.trouble) : note("There were no warnings and no refused requests.");
}

function tree(run) {
  const line = (spans) => [...spans.map(([text, role]) => html("span", { class: role }, text)), "\n"];
  return run.tree.length ? html("pre", {}, run.tree.flatMap(line)) : note("Nothing is left in the cluster.");
}

function rollout({ title, verdict, trouble, steps }) {
  const [left, width, height] = [90, 670, 110];
  const top = steps.reduce((most, step) => Math.max(most, step[7], step[0] + step[1] + step[3] + step[4]), 1);
  const wide = Math.min(44, width / steps.length);
  const y = (pods) => 8 + height * (1 - pods / top);
  const bars = steps.map(([oldReady, oldStarting, , newReady, newStarting, , , , caption], index) => {
    let below = 0;
    const parts = [[oldReady, "old"], [newReady, "new"], [oldStarting, "old starting"], [newStarting, "new starting"]];
    const place = { x: left + index * wide, width: wide * 0.85 };
    const drawn = parts.map(([pods, role]) => {
      below += pods;
      return svg("rect", { ...place, class: role, y: y(below), height: (height * pods) / top });
    });
    return svg("g", {}, svg("title", {}, caption), drawn);
  });
  const bounds = [[6, "min ready"], [7, "max pods"]].flatMap(([column, name]) => [
    svg("path", { d: `M${left} ${y(steps[0][column])}${steps.map((step) => `V${y(step[column])}h${wide}`).join("")}` }),
    svg("text", { x: 0, y: y(steps[0][column]) + 4 }, `${name} ${steps[0][column]}`),
  ]);
  const heading = html("h3", {}, `${title}: `, html("span", { class: trouble ? "trouble" : "good" }, verdict));
  return html("div", {}, heading, svg("svg", { viewBox: `0 0 ${left + width} ${height + 16}` }, bars, bounds));
}

function rollouts(run) {
  if (!run.rollouts.length) return note("There was no rollout.");
  const legend = note("Each bar is one step. Old pods are blue and new ones are green. Pale pods are not ready.");
  return html("div", { class: "scrolls" }, legend, run.rollouts.map(rollout));
}

function lanes(run) {
  const role = (status, fault) => (fault ? "fault" : status && status < 400 ? "good" : "trouble");
  const asked = run.requests.map(([at, user, status, fault, text]) => [at, user || "anonymous", role(status, fault), text]);
  const clients = new Set(asked.map((mark) => mark[1]));
  const written = run.changes.filter(([, who]) => !clients.has(who));
  const marks = [...asked, ...written.map(([at, who, object, what]) => [at, who, "old", `${what} ${object}`])];
  if (!marks.length) return note("Nobody made a request.");
  const [first, last] = [Math.min, Math.max].map((pick) => marks.reduce((at, mark) => pick(at, mark[0]), marks[0][0]));
  const colours = Object.fromEntries(["old", "good", "trouble", "fault"].map((name) => {
    const sample = document.body.appendChild(html("span", { class: name }));
    const colour = getComputedStyle(sample).color;
    sample.remove();
    return [name, colour];
  }));

  function lane([actor, own]) {
    const canvas = html("canvas", { width: 900, height: 20 });
    const pen = canvas.getContext("2d");
    for (const [name, colour] of Object.entries(colours)) { // what went wrong is drawn last, and so on top
      pen.fillStyle = colour;
      for (const [at] of own.filter((mark) => mark[2] === name)) {
        pen.fillRect((892 * (at - first)) / (last - first || 1), 0, name === "fault" ? 8 : 3, 20);
      }
    }
    const hit = own.filter((mark) => mark[2] === "fault").length;
    const count = html("span", { class: "faint" }, ` ${counted(own.length, clients.has(actor) ? "request" : "write")}`);
    const label = html("span", {}, actor, count, hit ? html("span", { class: "fault" }, `, ${counted(hit, "fault")}`) : "");
    const details = html("details", { class: "lane" }, html("summary", {}, label, canvas));
    const row = ([at, , name, text]) => html("div", { class: `mono ${name}` }, `${clock(at)}  ${text}`);
    details.addEventListener("toggle", () => details.append(paged(own, row)), { once: true });
    return details;
  }

  const legend = `From ${clock(first)} to ${clock(last)}. Orange marks a Fault, red an error, and blue a write from within the cluster. Click a lane to read it.`;
  return html("div", {}, note(legend), [...groupedBy(marks, (mark) => mark[1])].map(lane));
}

function changes(run) {
  const byObject = groupedBy(run.changes, (change) => change[2]);
  const clients = new Set(run.requests.map((request) => request[1]));
  const isClients = (name) => !name.startsWith("events ") && byObject.get(name).some(([, who]) => clients.has(who));
  const names = [...byObject.keys()].sort((one, other) => isClients(other) - isClients(one));
  const filter = html("input", { type: "search", placeholder: `Search ${counted(names.length, "object")}`, "aria-label": "Search" });
  const chooser = html("select", { size: 6, "aria-label": "Object" });
  const history = html("div", { class: "history" });

  function change([at, who, , what, fields]) {
    const cell = (role, text) => html("td", { class: role }, text ?? "");
    const row = ([path, before, after]) =>
      html("tr", {}, cell("", path), what === "created" ? [] : cell("before", before), cell("after", after));
    return html("div", {}, html("h3", {}, `${clock(at)} ${what} by ${who}`), html("table", {}, fields.map(row)));
  }

  chooser.onchange = () => history.replaceChildren(paged(byObject.get(chooser.value) ?? [], change));
  filter.oninput = () => {
    const option = (name) => html("option", { value: name }, `${name} (${byObject.get(name).length})`);
    chooser.replaceChildren(...names.filter((name) => name.includes(filter.value)).slice(0, 5 * PAGE).map(option));
    chooser.selectedIndex = 0;
    chooser.onchange();
  };
  filter.oninput();
  return html("div", {}, run.isWhole ? [] : note("The earliest changes are no longer in the history."), filter, chooser, history);
}

const SECTIONS = [["What went wrong", trouble], ["Objects", tree], ["Rollouts", rollouts], ["Who did what", lanes], ["Changes", changes]];
const view = html("main", {});

function show(chosen) {
  const [, cause] = runs[chosen];
  const shown = [runs[chosen], beside].filter((tab) => tab?.[2]);
  const column = ([title, , run], draw) => html("div", {}, beside ? html("h3", { class: "faint" }, title) : [], draw(run));
  const section = ([heading, draw]) =>
    html("section", {}, html("h2", {}, heading), html("div", { class: "columns" }, shown.map((tab) => column(tab, draw))));
  const tabs = runs.map(([title], index) => {
    const button = html("button", { "aria-pressed": index === chosen }, title);
    button.onclick = () => show(index);
    return button;
  });
  view.replaceChildren(
    html("nav", {}, runs.length > 1 ? tabs : []),
    cause ? html("pre", { class: "cause" }, cause) : "",
    ...(shown.length ? SECTIONS.map(section) : []),
  );
}

document.body.append(html("h1", {}, runs.length === 1 ? `fakeapi: ${runs[0][0]}` : "fakeapi report"), view);
show(0);
