// An example's picture, with the objects that one system saw in it.
const MOST_LIT = 3;

// The figure, and a function that lights up the objects that a source word attends to.
function drawPicture(example, viewer) {
  const { boxes = [], labels, gold, attention = [] } = example.outputs[viewer] ?? {};
  const address = Object.hasOwn(photos, example.image) && photos[example.image];
  if (!address && !boxes.length) return null;
  const frames = boxes.map(([left, top, right, bottom], object) => {
    const kinds = { box: true, estimated: example.relevant?.[object], gold: gold?.[object], high: top < 6 };
    return html("div", {
      class: Object.keys(kinds).filter((kind) => kinds[kind]).join(" "),
      style: `left:${left}%; top:${top}%; width:${right - left}%; height:${bottom - top}%`,
    }, html("span", {}, labels[object]));
  });
  const photo = html("div", { class: address ? "photo" : "photo absent" },
    address && html("img", { src: address, alt: example.image }), [...frames].reverse());

  const hint = attention.length > 0 ? "Point at a source word." : "It has none to show.";
  const attended = html("span", {}, hint);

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
    attended.replaceChildren(word === null ? hint : html("b", {}, shares));
  }

  const key = (kind, meaning, chosen) => html("p", { class: `key ${kind}` }, html("i", {}), `${meaning}: `,
    html("b", {}, [...new Set(labels.filter((_, object) => chosen[object]))].join(", ") || "none"));
  const caption = boxes.length > 0 && html("figcaption", {},
    html("p", { class: "attended" }, `Attention of ${systems[viewer].name}: `, attended),
    example.relevant && [
      key("estimated", "Relevant by the estimate that L_m learns from", example.relevant),
      gold ? key("gold", "Relevant in truth, by the gold boxes", gold)
        : html("p", {}, "The estimate is often wrong, and this sentence has no gold boxes to check it by."),
    ]);
  return { figure: html("figure", {}, photo, caption), light: attention.length > 0 && light };
}
