// A table's Copy button takes the text of the Save link beside it.
for (const button of document.querySelectorAll(".exports button")) {
  const link = button.nextElementSibling, outcome = button.closest("p").querySelector("output");
  button.addEventListener("click", async () => {
    try {
      await navigator.clipboard.writeText(decodeURIComponent(link.href.slice(link.href.indexOf(",") + 1)));
      outcome.value = `Copied ${link.download}.`;
    } catch {
      outcome.value = "The browser does not let this page copy. Use Save.";
    }
  });
}
