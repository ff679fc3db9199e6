"use strict";
const filters = document.getElementById("filters");
const [search, rule, jar, shown] = ["search", "rule", "jar", "shown"].map((id) => document.getElementById(id));
const boxes = [...document.querySelectorAll("#filters [type=checkbox]")];
const findings = [...document.querySelectorAll(".finding")];
const texts = new Map();

function textOf(finding) {
  if (!texts.has(finding)) texts.set(finding, finding.textContent.toLowerCase());
  return texts.get(finding);
}

function filter() {
  const words = search.value.toLowerCase().split(/\s+/).filter(Boolean);
  const severities = boxes.filter((box) => box.checked).map((box) => box.value);
  const matching = findings.filter((finding) =>
    (!rule.value || finding.dataset.rule === rule.value) &&
    (jar.hidden || finding.dataset.jars.split(" ").includes(jar.value)) &&
    words.every((word) => textOf(finding).includes(word)));
  const visible = new Set(matching.filter((finding) => severities.includes(finding.dataset.severity)));
  for (const finding of findings) finding.hidden = !visible.has(finding);
  for (const cause of document.querySelectorAll(".cause")) cause.hidden = !cause.querySelector(".finding:not([hidden])");
  const others = matching.length - visible.size;
  shown.value = `${visible.size} shown` + (others ? `, ${others} more at other severities` : "");
}

// Drops every filter, but for the entry that was clicked, if any.
function reset(entry) {
  search.value = rule.value = "";
  for (const box of boxes) box.checked = true;
  jar.hidden = !entry;
  if (entry) [jar.value, jar.textContent] = [entry.dataset.jar, `${entry.textContent} \u00d7`];
  filter();
}

function openLinked() {
  const finding = findings.find((finding) => `#${finding.id}` === location.hash);
  if (!finding) return;
  if (finding.hidden) reset();
  finding.open = true;
  finding.scrollIntoView();
}

if (filters) {
  filters.hidden = false;
  filters.addEventListener("input", filter);
  jar.addEventListener("click", () => reset());
  addEventListener("hashchange", openLinked);
  document.addEventListener("click", (event) => {
    const entry = event.target.closest("[data-jar]");
    if (!entry) return;
    reset(entry);
    document.getElementById("findings").scrollIntoView();
  });
  filter();
  openLinked();
}
