// The list of examples, and its controls. The page's address keeps what they show.
const controls = document.getElementById("controls"), list = document.getElementById("list");
const KEPT = ["a", "b", "order", "search"];
let found = [], chosen, search;

const compared = () => [controls.a.selectedIndex, controls.b.selectedIndex];
const textsOf = (example) => [
  ...[example.source, example.degraded ?? [], example.target].map((words) => words.join(" ")),
  ...example.outputs.map((output) => output.text), example.id,
];

function matching() {
  const named = examples.filter((example) => example.id === controls.search.value.trim());
  return named.length ? named : examples.filter((example) => textsOf(example).some(search.isIn));
}

// The example with this id stays open, if it is still in the list.
function showList(id) {
  const [a, b] = compared(), difference = (example) => example.outputs[a].chrf - example.outputs[b].chrf;
  search = searchFor(controls.search.value);
  found = matching();
  if (controls.order.value === "difference") found.sort((x, y) => difference(y) - difference(x));
  document.getElementById("count").value = search.isEmpty ? `${examples.length} examples`
    : found.length ? `${found.length} of ${examples.length} match` : "No matches";
  list.replaceChildren(...found.map((example, place) => {
    const value = difference(example), click = () => { choose(place); remember(); };
    return html("div", { role: "option", tabindex: -1, click },
      html("b", { class: value > 0 ? "gain" : value < 0 ? "loss" : null, title: "chrF of A minus B" },
        (value > 0 ? "+" : "") + value.toFixed(1)),
      html("span", writing.source, example.source.join(" ")));
  }));
  if (!search.isEmpty) list.querySelectorAll("span").forEach(search.highlight);
  choose(Math.max(0, found.findIndex((example) => example.id === id)));
}

function choose(place) {
  const article = document.getElementById("example"), option = list.children[place];
  chosen = found[place];
  if (!chosen) return article.replaceChildren(html("p", { class: "muted" }, "No matches."));
  // Only the chosen option takes the Tab key, so the whole list is one stop.
  for (const each of [list.querySelector("[aria-selected=true]"), option].filter(Boolean)) {
    each.setAttribute("aria-selected", each === option);
    each.tabIndex = each === option ? 0 : -1;
  }
  const { offsetTop, offsetHeight } = option;
  article.replaceChildren(drawExample(chosen, compared()));
  list.scrollTop = Math.min(offsetTop, Math.max(list.scrollTop, offsetTop + offsetHeight - list.clientHeight));
  article.querySelectorAll(".text").forEach(search.highlight);
}

function remember() {
  const address = new URL(location);
  for (const name of KEPT) address.searchParams.set(name, controls[name].value);
  address.searchParams.set("example", chosen?.id ?? "");
  address.hash = "examples";
  history.replaceState(null, "", address);
}

function recall() {
  const kept = new URLSearchParams(location.search);
  // At first, the last system against the nearest that has the same source and sees no picture.
  controls.a.selectedIndex = systems.length - 1;
  controls.b.selectedIndex = Math.max(0, systems.slice(0, -1).findLastIndex(
    (system) => system.degraded === systems.at(-1).degraded && !system.sees_pictures));
  for (const name of KEPT.filter((name) => kept.has(name))) {
    const { options } = controls[name], value = kept.get(name);
    if (!options || [...options].some((option) => option.value === value)) controls[name].value = value;
  }
  showList(kept.get("example"));
}

list.addEventListener("keydown", (event) => {
  const place = found.indexOf(chosen);
  const next = { ArrowUp: place - 1, ArrowDown: place + 1, Home: 0, End: found.length - 1 }[event.key];
  if (!found[next]) return;
  event.preventDefault();
  list.children[next].click();
  list.children[next].focus();
});
controls.addEventListener("input", (event) => {
  showList(event.target === controls.order ? null : chosen?.id); // A new order starts at its top.
  remember();
});
controls.addEventListener("submit", (event) => event.preventDefault());
recall();
