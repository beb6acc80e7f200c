// Shows the plot of the chosen measure, and in it the results that are ticked.
(() => {
  const boxes = [...document.querySelectorAll("#results input")];
  const show = () => {
    for (const choice of document.getElementsByName("measure"))
      document.getElementById(choice.value).hidden = !choice.checked;
    for (const curve of document.querySelectorAll("[data-curve]"))
      curve.toggleAttribute("hidden", !boxes[curve.dataset.curve].checked);
  };
  for (const id of ["all", "none"])
    document.getElementById(id)?.addEventListener("click", () => {
      for (const box of boxes) box.checked = id === "all";
      show();
    });
  document.addEventListener("input", show);
  show();
})();
