// One example in full. What has the class "text" is highlighted by a search.
const heading = (title, note) => html("h3", {}, title, note && html("span", {}, note));

// `compared` has the places of the systems A and B.
function drawExample(example, compared) {
  // Of the systems whose output has this part, A or B if it is one of them, and else the last.
  const firstWith = (part) =>
    [...compared, ...[...systems.keys()].reverse()].find((system) => example.outputs[system][part]);
  const viewer = firstWith("boxes"), deriver = firstWith("derivation");
  const derivation = example.outputs[deriver]?.derivation;
  const picture = drawPicture(example, viewer), light = picture?.light;
  const [a, b] = compared.map((system) => example.outputs[system].text);
  const others = [...systems.keys()].filter((system) => !compared.includes(system));
  return html("div", {},
    html("div", { class: "scene" }, picture?.figure, html("div", {},
      heading("Source", html("span", { class: "text" }, example.id)), sourceWords(example, example.source, light),
      example.degraded && [
        heading("Degraded source"), sourceWords(example, example.degraded, systems[viewer]?.degraded && light),
      ],
      heading("Reference", example.q && "shaded by q, a word's weight in the vision-weighted loss"),
      referenceWords(example),
      heading(...(systems.length === 1 ? ["Translation"]
        : ["A and B", a === b ? "are the same" : "with the words marked that differ or have moved"])),
      html("div", { id: "diff" }, wordDiff(a, b).slice(0, systems.length).map((parts, side) =>
        outputRow(example, compared[side], parts, html("span", { class: `badge ${"ab"[side]}` }, "AB"[side])))),
      others.length > 0 && [
        heading("The other systems"),
        html("div", { id: "others" }, others.map((system) => outputRow(example, system, example.outputs[system].text))),
      ])),
    derivation?.length > 0 && [
      heading("Derivation", `${systems[deriver].name}: phrase pairs in blue, inversions in orange`),
      html("div", { class: "scrolls" }, drawDerivation(derivation)),
    ]);
}

function sourceWords(example, words, light) {
  const point = (place) => () => {
    light(place);
    for (const word of document.querySelectorAll("[data-place]")) {
      word.classList.toggle("active", word.dataset.place === String(place));
    }
  };
  return html("p", { class: "words text", ...writing.source }, words.map((word, place) => [html("span", {
    class: word === example.source[place] ? "word" : "word mask",
    ...(light && {
      tabindex: 0, "data-place": place,
      mouseenter: point(place), focus: point(place), mouseleave: point(null), blur: point(null),
    }),
  }, word), " "]));
}

function referenceWords({ target, q }) {
  const most = Math.max(1e-9, ...(q ?? []));
  return html("p", { class: "words text", ...writing.target }, target.map((word, place) => [html("span", q
    ? { class: "word weighted", style: `--weight:${Math.sqrt(q[place] / most)}`, title: `q = ${q[place]}` }
    : { class: "word" }, word), " "]));
}

const outputRow = (example, system, content, badge) => html("div", { class: "output" },
  html("span", { class: "name" }, badge, systems[system].name),
  html("span", { class: "text", ...writing.target }, content),
  html("span", { class: "figure muted" }, `chrF ${example.outputs[system].chrf.toFixed(1)}`));
