// A word diff. What the two texts have in common, in the same order, is left unmarked.
const segmenter = new Intl.Segmenter(undefined, { granularity: "word" });
const partsOf = (text) => [...segmenter.segment(text)].map(({ segment }) => segment);
const isWord = (part) => part.trim() !== "";

// For each side, the places of its words in their longest common subsequence.
function commonPlaces(a, b) {
  const longest = Array.from({ length: a.length + 1 }, () => new Uint16Array(b.length + 1));
  const match = (i, j) => a[i] === b[j] && isWord(a[i]);
  for (let i = a.length - 1; i >= 0; i--) {
    for (let j = b.length - 1; j >= 0; j--) {
      longest[i][j] = match(i, j) ? 1 + longest[i + 1][j + 1] : Math.max(longest[i + 1][j], longest[i][j + 1]);
    }
  }
  const common = [new Set(), new Set()];
  for (let i = 0, j = 0; i < a.length && j < b.length;) {
    if (match(i, j)) {
      common[0].add(i++);
      common[1].add(j++);
    } else if (longest[i + 1][j] >= longest[i][j + 1]) i++;
    else j++;
  }
  return common;
}

// Each side's text and nodes: what only A has is an insertion, and what only B has a deletion.
function wordDiff(a, b) {
  const sides = [partsOf(a), partsOf(b)], common = commonPlaces(...sides);
  return sides.map((parts, side) => parts.map((part, place) =>
    isWord(part) && !common[side].has(place) ? html(side ? "del" : "ins", {}, part) : part));
}
