// Uses the page of `compare` as a reader would, and leaves the outcome in its title.
(() => {
  const faults = [];
  const expect = (holds, what) => holds || faults.push(what);
  const visible = (selector) => [...document.querySelectorAll(selector)].filter((node) => node.checkVisibility());
  const curves = () => visible("figure")[0].querySelectorAll("[data-curve]");
  const shown = () => [...curves()].filter((curve) => getComputedStyle(curve).display !== "none");

  expect(window.ran === undefined && document.images.length === 0, "source text ran as markup");
  expect(document.body.innerText.includes("<img src=x"), "the file's name is not text");
  expect(document.body.innerText.includes("<\/pre><script>"), "the comment is not text");
  expect(performance.getEntriesByType("resource").length === 0, "the page loads something");
  expect(document.documentElement.scrollWidth <= document.documentElement.clientWidth, "the page scrolls sideways");
  expect(document.getElementById("blame").textContent.startsWith("'grow'"), "the blame is missing");
  expect(visible("figure").map((figure) => figure.id).join() === "absolute", "not one plot shows");

  // Read off the axis, the curve of x goes from one rounding to the size of x itself.
  const [low, next, third] = [...document.querySelectorAll("#absolute .decade")].map((label) => ({
    power: Math.log10(Number(label.textContent)), y: Number(label.getAttribute("y")) }));
  expect(Math.abs(low.y - next.y - (next.y - third.y)) < 0.2, "the scale is not logarithmic");
  const power = (y) => low.power + (y - low.y) * (next.power - low.power) / (next.y - low.y);
  const box = curves()[0].querySelector(".gap").getBBox();
  expect(Math.abs(power(box.y + box.height) + 7) < 0.5 && Math.abs(power(box.y)) < 0.5, "the curve is misplaced");

  expect(shown().length === 2, "not both results are drawn");
  document.querySelector("#results input").click();
  expect(shown().map((curve) => curve.textContent).join() === "y", "a result stays drawn");
  document.querySelector("[value=relative]").click();
  expect(visible("figure").map((figure) => figure.id).join() === "relative", "the plot does not change");
  document.getElementById("all").click();
  expect(shown().length === 2, "not all results come back");
  document.title = faults.length === 0 ? "passed" : faults.join("; ");
})();
