// A BTG derivation: its tree stands on the source words, and its phrase pairs fill the grid below.
const CELL = 26, ROW = 17, LEVEL = 11;
const ruler = document.createElement("canvas").getContext("2d");
ruler.font = `13px ${getComputedStyle(document.body).fontFamily}`;

// From the brackets and leaves of a trace, in which a merge's children are in source order.
function parseDerivation(parts) {
  const open = [[]];
  for (const part of parts) {
    if (Array.isArray(part)) {
      open.at(-1).push({ source: part[0], target: part[1], height: 0 });
    } else if ("[⟨".includes(part)) {
      open.push([]);
    } else {
      const [left, right] = open.pop();
      open.at(-1).push(merged(left, right, part === "⟩"));
    }
  }
  // A line of several sentences has a tree for each.
  return open[0].reduce((left, right) => merged(left, right, false));
}

function merged(left, right, inverted) {
  return {
    left, right, inverted,
    source: [...left.source, ...right.source],
    target: inverted ? [...right.target, ...left.target] : [...left.target, ...right.target],
    height: 1 + Math.max(left.height, right.height),
  };
}

function drawDerivation(parts) {
  const root = parseDerivation(parts), shapes = [];
  const longest = (words) => Math.max(0, ...words.map((word) => ruler.measureText(word).width));
  const left = longest(root.target) + 14, treeBase = LEVEL * root.height + 16;
  const top = treeBase + longest(root.source) + 14;
  const right = left + CELL * root.source.length, bottom = top + ROW * root.target.length;

  // Returns the point at which the node's parent joins it.
  function draw(node, column, row) {
    const block = {
      x: left + CELL * column, y: top + ROW * row,
      width: CELL * node.source.length, height: ROW * node.target.length, rx: 2,
    };
    if (!node.left) {
      const pair = svg("title", {}, `${node.source.join(" ")} → ${node.target.join(" ")}`);
      const bracket = `M${block.x + 4},${treeBase + 4} v-4 h${block.width - 8} v4`;
      shapes.push(svg("rect", { ...block, class: "phrase" }, pair));
      shapes.push(svg("path", { d: bracket, class: "branch" }));
      return [block.x + block.width / 2, treeBase];
    }
    if (node.inverted) shapes.push(svg("rect", { ...block, class: "inverted" }));
    const rows = node.inverted ? [row + node.right.target.length, row] : [row, row + node.left.target.length];
    const [x1, y1] = draw(node.left, column, rows[0]);
    const [x2, y2] = draw(node.right, column + node.left.source.length, rows[1]);
    const x = (x1 + x2) / 2, y = treeBase - LEVEL * node.height;
    const kind = node.inverted ? "inverted" : "branch";
    shapes.push(svg("path", { d: `M${x1},${y1} V${y} H${x2} V${y2}`, class: kind }));
    if (node.inverted) shapes.push(svg("circle", { cx: x, cy: y, r: 3, class: kind }));
    return [x, y];
  }
  draw(root, 0, 0);

  const lines = [
    ...[...root.source, ""].map((_, i) => `M${left + CELL * i},${top} V${bottom}`),
    ...[...root.target, ""].map((_, i) => `M${left},${top + ROW * i} H${right}`),
  ];
  return svg("svg", { class: "derivation", width: right + 4, height: bottom + 4 },
    svg("path", { d: lines.join(" "), class: "grid" }),
    shapes,
    root.source.map((word, i) =>
      svg("text", { transform: `translate(${left + CELL * (i + 0.5) + 4} ${top - 6}) rotate(-90)` }, word)),
    root.target.map((word, i) =>
      svg("text", { x: left - 6, y: top + ROW * (i + 1) - 4, "text-anchor": "end" }, word)));
}
