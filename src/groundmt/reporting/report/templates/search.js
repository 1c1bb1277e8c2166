// Search that ignores case, accents, and the vowel points of Hebrew and Arabic.
const MARKS = /[\u0300-\u036f\u0591-\u05c7\u064b-\u065f]/g;
const UNSPACED = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Myanmar}]/u;

function searchFor(query) {
  // In such scripts, the spaces between words are only the tokeniser's.
  const dropsSpaces = UNSPACED.test(query);
  const fold = (text) =>
    text.normalize("NFKD").replace(MARKS, "").toUpperCase().replace(/\s/g, dropsSpaces ? "" : " ");
  const sought = fold(query.trim().replace(/\s+/g, " "));

  // For each code unit of a text, whether it lies in a match.
  function hits(text) {
    const places = text.split("").flatMap((unit, place) => Array(fold(unit).length).fill(place));
    const folded = text.split("").map(fold).join(""), found = Array(text.length).fill(false);
    for (let at = folded.indexOf(sought); sought && at >= 0; at = folded.indexOf(sought, at + 1)) {
      found.fill(true, places[at], places[at + sought.length] ?? text.length);
    }
    return found;
  }

  // A match may run across the spans of several words.
  function highlight(element) {
    const walker = document.createTreeWalker(element, NodeFilter.SHOW_TEXT), nodes = [];
    while (walker.nextNode()) nodes.push(walker.currentNode);
    const found = hits(element.textContent);
    for (const node of nodes) {
      const own = found.splice(0, node.length).map(Number).join("");
      node.replaceWith(...[...own.matchAll(/0+|1+/g)].map(({ 0: run, index }) => {
        const part = node.data.slice(index, index + run.length);
        return run[0] === "1" ? html("mark", {}, part) : part;
      }));
    }
  }
  return { isEmpty: !sought, isIn: (text) => fold(text).includes(sought), highlight };
}
