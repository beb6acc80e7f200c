// Uses the report as a reader would, and leaves the outcome in the page's title.
(() => {
  const faults = [];
  const expect = (holds, what) => holds || faults.push(what);
  const visible = (selector) => [...document.querySelectorAll(selector)].filter((node) => node.checkVisibility());
  const control = (name) => document.querySelector(`#filters [name=${name}]`);
  const enter = (name, value) => {
    control(name).value = value;
    control(name).dispatchEvent(new Event("input", { bubbles: true }));
  };
  const kernels = () => visible("#overview tbody a").map((link) => link.textContent).join();

  expect(window.ran === undefined && document.images.length === 0, "source text ran as markup");
  expect(document.querySelector("#overview").textContent.includes("<img src=x"), "the file's name is not text");
  expect(visible("article code").some((line) => line.textContent.includes("<\/script> &lt; <\!--")), "the comment is not text");
  expect(performance.getEntriesByType("resource").length === 0, "the page loads something");
  expect(document.documentElement.scrollWidth <= document.documentElement.clientWidth, "the page scrolls sideways");

  expect(visible("article[data-severity=high]").length > 0, "no high finding shows");
  expect(visible("article[data-severity=low]").length === 0, "low findings show at first");
  control("low").click();
  expect(visible("article[data-severity=low]").length > 0, "low findings stay hidden");
  control("low").click();

  enter("check", "branch-flip");
  expect(kernels() === "ray_sphere", "the filter by check leaves " + kernels());
  expect(visible("article svg circle").length > 4, "the flip has no plot");
  enter("check", "");
  enter("file", [...control("file").options].find((option) => option.text === "pythagoras.cl").value);
  expect(kernels() === "other_leg", "the filter by file leaves " + kernels());
  expect(visible("article mark.site").length > 0 && visible("article .code mark.cause").length > 0, "nothing is marked");
  expect(visible("article .runs td.second").some((cell) => cell.textContent === "nan"), "the second run has no NaN");
  expect(visible("article .added").some((line) => line.textContent.includes("FP_CONTRACT OFF")), "no fix shows");
  enter("file", "");
  enter("words", "RAY_sph");
  expect(kernels() === "ray_sphere", "the search leaves " + kernels());
  enter("words", "");
  expect(kernels().includes("saxpy"), "a kernel without a warning is not listed");
  control("quiet").click();
  expect(!kernels().includes("saxpy"), "a kernel without a warning stays listed");

  const link = visible("article h3 a.place")[0];
  link.click();
  expect(document.querySelector(link.hash).checkVisibility(), "a link leads to a line that is folded away");
  document.title = faults.length === 0 ? "passed" : faults.join("; ");
})();
