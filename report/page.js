// The filters of the HTML report. Without this script the page shows everything.
"use strict";
const form = document.getElementById("filters");
const field = (name) => form.elements.namedItem(name);
const kernels = [...document.querySelectorAll("section.kernel")].map((section) => ({
  section,
  row: document.getElementById("r" + section.id.slice(1)),
  name: section.dataset.name.toLowerCase(),
  findings: [...section.querySelectorAll("article")].map((card) => ({ card, text: card.textContent.toLowerCase() })),
}));

function filter() {
  const words = field("words").value.toLowerCase().split(/\s+/).filter(Boolean);
  const [file, check] = [field("file").value, field("check").value];
  let shown = 0;
  let all = 0;
  for (const { section, row, name, findings } of kernels) {
    const inFile = !file || section.dataset.file === file;
    const rest = words.filter((word) => !name.includes(word));
    let count = 0;
    for (const { card, text } of findings) {
      const wanted = "fails" in card.dataset || field("silenced" in card.dataset ? "silenced" : card.dataset.severity).checked;
      card.hidden = !(inFile && wanted && (!check || card.dataset.check === check) && rest.every((word) => text.includes(word)));
      count += card.hidden ? 0 : 1;
    }
    // A kernel that fails the gate shows whether it has a finding or not.
    const listed = field("quiet").checked || section.querySelector(".fails") !== null;
    section.hidden = row.hidden = count === 0 && !(listed && inFile && !check && rest.length === 0);
    shown += count;
    all += findings.length;
  }
  document.getElementById("shown").textContent = `${shown} of ${all} findings`;
}

// A link leads to its target even where a filter hides it, or it is folded away.
function reveal(id) {
  const target = document.getElementById(id);
  for (let node = target; node; node = node.parentElement) {
    node.hidden = false;
    if (node.tagName === "DETAILS") node.open = true;
  }
  return target;
}

form.addEventListener("input", filter);
form.addEventListener("submit", (event) => event.preventDefault());
document.addEventListener("click", (event) => reveal(event.target.closest("a")?.hash.slice(1)));
filter();
reveal(location.hash.slice(1))?.scrollIntoView();
