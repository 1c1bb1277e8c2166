// The example browser: a sortable list of sentences, and the chosen one in full.
const { systems, examples, photos } = JSON.parse(document.getElementById("data").textContent);
const controls = document.getElementById("controls"), list = document.getElementById("list");
const MOST_LIT = 3;
let chosen = examples[0];

const compared = () => [Number(controls.a.value), Number(controls.b.value)];
const textOf = (example) =>
  [...example.source, ...example.target, ...example.outputs.map((output) => output.text)].join(" ");

// Of the systems whose output has this part, A or B if it is one of them, and else the last.
const firstWith = (part) =>
  [...compared(), ...[...systems.keys()].reverse()].find((system) => chosen.outputs[system][part]);

function showList() {
  const [a, b] = compared(), sought = controls.search.value.toLowerCase();
  const difference = (example) => example.outputs[a].chrf - example.outputs[b].chrf;
  const found = examples.filter((example) => textOf(example).toLowerCase().includes(sought));
  if (controls.order.value === "difference") found.sort((x, y) => difference(y) - difference(x));
  list.replaceChildren(...found.map((example) => {
    const value = difference(example);
    return html("button", { click: (event) => choose(example, event.currentTarget), keydown: step },
      html("b", { class: value > 0 ? "gain" : value < 0 ? "loss" : null, title: "chrF of A minus B" },
        (value > 0 ? "+" : "") + value.toFixed(1)),
      html("span", { dir: "auto" }, example.source.join(" ")));
  }));
  list.scrollTop = 0;
  list.firstChild?.click();
}

function step(event) {
  const { previousSibling, nextSibling } = event.currentTarget;
  const next = { ArrowUp: previousSibling, ArrowDown: nextSibling }[event.key];
  if (!next) return;
  event.preventDefault();
  next.focus();
  next.click();
}

function choose(example, button) {
  chosen = example;
  list.querySelector("[aria-current]")?.removeAttribute("aria-current");
  button.setAttribute("aria-current", "true");
  const viewer = firstWith("boxes"), deriver = firstWith("derivation");
  const derivation = chosen.outputs[deriver]?.derivation;
  const picture = drawPicture(viewer);
  const attends = (degraded) => systems[viewer]?.degraded === degraded && picture?.light;
  document.getElementById("example").replaceChildren(html("div", {},
    html("div", { class: "scene" }, picture?.figure, html("div", {},
      heading("Source", chosen.id), sourceWords(chosen.source, attends(false) || attends(true)),
      chosen.degraded && [heading("Degraded source"), sourceWords(chosen.degraded, attends(true))],
      heading("Reference", chosen.q && "shaded by q, a word's weight in the vision-weighted loss"),
      referenceWords(),
      heading("Translations", "with sentence chrF; words in red are not in the first reference"),
      html("table", { class: "outputs" }, systems.map(outputRow)))),
    derivation?.length > 0 && [
      heading("Derivation", `${systems[deriver].name}: phrase pairs in blue, inversions in orange`),
      html("div", { class: "scrolls" }, drawDerivation(derivation)),
    ]));
}

const heading = (title, note) => html("h3", {}, title, note && html("span", {}, note));

// The figure, and a function that lights up the objects that a source word attends to.
function drawPicture(viewer) {
  const { boxes = [], labels, attention = [] } = chosen.outputs[viewer] ?? {};
  const address = Object.hasOwn(photos, chosen.image) && photos[chosen.image];
  if (!address && !boxes.length) return null;
  // A detector finds one thing several times, so only the first relevant box of a label is named.
  const isNamed = (object) =>
    object === labels.findIndex((label, other) => label === labels[object] && chosen.relevant?.[other]);
  const frames = boxes.map(([left, top, right, bottom], object) => {
    const kinds = { box: true, relevant: chosen.relevant?.[object], named: isNamed(object), high: top < 6 };
    return html("div", {
      class: Object.keys(kinds).filter((kind) => kinds[kind]).join(" "),
      style: `left:${left}%; top:${top}%; width:${right - left}%; height:${bottom - top}%`,
    }, html("span", {}, labels[object]));
  });
  const photo = html("div", { class: address ? "photo" : "photo absent" },
    address && html("img", { src: address, alt: chosen.image }), [...frames].reverse());

  const hint = attention.length > 0 ? `Point at a source word to see what it attends to in ${systems[viewer].name}.` : "";
  const attended = html("div", { class: "attended" }, hint);

  function light(word) {
    const weights = attention[word] ?? [];
    const ranked = [...weights.keys()].sort((x, y) => weights[y] - weights[x]), most = weights[ranked[0]];
    const lit = ranked.slice(0, MOST_LIT).filter((object) => weights[object] >= most / 4);
    photo.classList.toggle("pointing", word !== null);
    frames.forEach((frame, object) => {
      frame.classList.toggle("lit", lit.includes(object));
      frame.classList.toggle("first", object === lit[0]);
      frame.style.setProperty("--weight", weights[object] / most || 0);
    });
    const shares = lit.map((object) => `${labels[object]} ${weights[object]}%`).join(" · ");
    attended.replaceChildren(word === null ? hint : html("b", {}, `Attends to: ${shares}`));
  }
  const caption = html("figcaption", {},
    boxes.length > 0 && chosen.relevant && [html("i", {}), "Relevant to the sentence"], attended);
  return { figure: html("figure", {}, photo, caption), light: attention.length > 0 && light };
}

function sourceWords(words, light) {
  const point = (place) => () => {
    light(place);
    for (const word of document.querySelectorAll("[data-place]")) {
      word.classList.toggle("active", word.dataset.place === String(place));
    }
  };
  return html("p", { class: "words", dir: "auto" }, words.map((word, place) => [html("span", {
    class: word === chosen.source[place] ? "word" : "word mask",
    ...(light && {
      tabindex: 0, "data-place": place,
      mouseenter: point(place), focus: point(place), mouseleave: point(null), blur: point(null),
    }),
  }, word), " "]));
}

function referenceWords() {
  const { target, q } = chosen, most = Math.max(1e-9, ...(q ?? []));
  return html("p", { class: "words", dir: "auto" }, target.map((word, place) => [html("span", q
    ? { class: "word weighted", style: `--weight:${Math.sqrt(q[place] / most)}`, title: `q = ${q[place]}` }
    : { class: "word" }, word), " "]));
}

function outputRow(system, place) {
  const { text, chrf } = chosen.outputs[place], word = /([\p{L}\p{M}\p{N}]+)/u;
  const reference = chosen.target.join(" ").toLowerCase(), known = new Set(reference.split(word));
  // Text without spaces has no words to compare.
  const isStray = (part) => !known.has(part.toLowerCase()) && !/\p{Script=Han}/u.test(part);
  return html("tr", {},
    html("td", {}, html("span", { class: "name" }, system.name),
      compared().map((each, side) => each === place && html("span", { class: "badge" }, "AB"[side]))),
    html("td", { dir: "auto" }, text.split(word).map((part, index) =>
      index % 2 && isStray(part) ? html("span", { class: "stray" }, part) : part)),
    html("td", { class: "figure muted" }, chrf.toFixed(1)));
}

for (const select of [controls.a, controls.b]) {
  select.append(...systems.map((system, place) => html("option", { value: place }, system.name)));
}
// At first, the last system against the nearest that has the same source and sees no picture.
controls.a.value = systems.length - 1;
controls.b.value = Math.max(0, systems.slice(0, -1).findLastIndex(
  (system) => system.degraded === systems.at(-1).degraded && !system.sees_pictures));
controls.addEventListener("input", showList);
controls.addEventListener("submit", (event) => event.preventDefault());
showList();
