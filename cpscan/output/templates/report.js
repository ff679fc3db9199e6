"use strict";
const all = (selector, within = document) => [...within.querySelectorAll(selector)];
const [filters, search, rule, jar, shown, others, marked] =
  ["filters", "search", "rule", "jar", "shown", "others", "marked"].map((id) => document.getElementById(id));
const boxes = all("#filters [type=checkbox]");
const findings = all(".finding");
const chips = all(".entries button");
const counted = (number, noun) => `${number} ${noun}${number === 1 ? "" : "s"}`;

// One spelling for `a/B` and `a.B`, and for `guava:33.0` and `guava-33.0.jar`.
const plain = (text) => text.toLowerCase().replaceAll("/", ".").replaceAll(":", "-");
const texts = new Map([
  ...findings.map((finding) => [finding, plain(all(".searched", finding).map((part) => part.textContent).join(" "))]),
  ...chips.map((chip) => [chip, plain(`${chip.dataset.name} ${chip.dataset.coordinate}`)]),
]);

// Of a pasted stack trace, only the names in its last error count: each JDK has its own words for the rest.
function namesInError(query) {
  const withoutFrames = query.replace(/at [\w$./@<>-]+\([^()]*\)|\.\.\. \d+ [a-z ]+/g, " ");
  const message = withoutFrames.match(/^.*(?:Error|Exception): (.+)/)?.[1].split("(")[0];
  if (!message) return null;
  const words = message.match(/[\p{L}\p{N}_$./<>]+/gu) ?? [];
  const qualified = words.filter((word) => /\w[./][\w<]/.test(word) && !/^[\d.]+$/.test(word));
  return qualified.length ? qualified.map((name) => name.replace(/\.$/, "")) : words.slice(-1);
}

// A jar need not say which group it is of, so a coordinate counts by its artifact and its version.
function namesInWord(word) {
  const [, artifact, ...rest] = word.split(":");
  if (!artifact || artifact.startsWith("/")) return [word];
  const version = [artifact, ...rest].find((part) => /^\d/.test(part));
  return version && version !== artifact ? [`${artifact}-${version}`] : [version ? word : artifact];
}

function filter() {
  const names = (namesInError(search.value) ?? search.value.split(/\s+/).filter(Boolean).flatMap(namesInWord)).map(plain);
  const matches = (element) => names.every((name) => texts.get(element).includes(name));
  const found = findings.filter((finding) => matches(finding) && (jar.hidden || finding.dataset.jars.split(" ").includes(jar.value)));
  const ofRule = found.filter((finding) => !rule.value || finding.dataset.rule === rule.value);
  const severities = boxes.filter((box) => box.checked).map((box) => box.value);
  const visible = new Set(ofRule.filter((finding) => severities.includes(finding.dataset.severity)));
  for (const finding of findings) finding.hidden = !visible.has(finding);
  for (const cause of all(".cause")) cause.hidden = !cause.querySelector(".finding:not([hidden])");

  for (const box of boxes) box.nextElementSibling.value = ofRule.filter((x) => x.dataset.severity === box.value).length;
  for (const option of [...rule.options].slice(1)) {
    option.text = `${option.value} (${found.filter((x) => x.dataset.rule === option.value).length})`;
  }
  shown.value = `${visible.size} shown`;
  others.hidden = ofRule.length === visible.size;
  others.textContent = `show ${ofRule.length - visible.size} more at other severities`;
  mark(chips.filter((chip) => (jar.hidden ? names.length && matches(chip) : chip.dataset.jar === jar.value)));
}

function mark(chosen) {
  for (const chip of chips) chip.classList.remove("marked");
  for (const chip of chosen) {
    chip.classList.add("marked");
    chip.closest(".classpath").open = true;
  }
  marked.hidden = !chosen.length;
  marked.textContent = `${counted(chosen.length, "jar")} marked in the search order`;
}

// The filters are kept in the history, so that Back and Reload bring the controls and the list back together.
function changed() {
  filter();
  const checked = boxes.map((box) => box.checked);
  history.replaceState({ search: search.value, rule: rule.value, jar: jar.hidden ? null : jar.value, checked }, "");
}

function apply(state) {
  [search.value, rule.value] = [state.search, state.rule];
  boxes.forEach((box, at) => (box.checked = state.checked[at]));
  const chip = chips.find((chip) => chip.dataset.jar === state.jar);
  jar.hidden = !chip;
  if (chip) [jar.value, jar.textContent] = [state.jar, `only ${chip.dataset.name} \u00d7`];
  changed();
}

const showEverything = (ofJar = null) => apply({ search: "", rule: "", jar: ofJar, checked: boxes.map(() => true) });
const restore = () => (history.state ? apply(history.state) : changed());

function openLinked() {
  const finding = findings.find((finding) => `#${finding.id}` === location.hash);
  if (!finding) return;
  if (finding.hidden) showEverything();
  finding.open = true;
  finding.scrollIntoView();
}

// What is scrolled to, or gets the focus, must land below the bar.
function keepClearOfBar() {
  const isSticky = getComputedStyle(filters).position === "sticky";
  document.documentElement.style.setProperty("--bar", `${isSticky ? filters.offsetHeight + 8 : 8}px`);
}

// The new list starts under the bar, wherever the bar is now.
function keepingBarInPlace(change) {
  const top = filters.getBoundingClientRect().top;
  document.getElementById("findings").classList.add("filtered");
  change();
  scrollBy(0, document.getElementById("start").getBoundingClientRect().top - top);
}

filters.hidden = !findings.length && !chips.length;
filters.addEventListener("input", () => keepingBarInPlace(changed));
filters.addEventListener("submit", (event) => event.preventDefault());
others.addEventListener("click", () => keepingBarInPlace(() => apply({ ...history.state, checked: boxes.map(() => true) })));
jar.addEventListener("click", () => keepingBarInPlace(() => apply({ ...history.state, jar: null })));
marked.addEventListener("click", (event) => {
  event.preventDefault();
  history.pushState(history.state, "", "#loaders");
  document.querySelector(".entries .marked").focus();
});
for (const chip of chips) {
  chip.addEventListener("click", () => {
    history.pushState(null, "", "#findings");
    showEverything(chip.dataset.jar);
    document.getElementById("findings").scrollIntoView();
  });
}
addEventListener("popstate", restore);
addEventListener("pageshow", restore);
addEventListener("hashchange", openLinked);
addEventListener("resize", keepClearOfBar);
restore();
keepClearOfBar();
openLinked();
