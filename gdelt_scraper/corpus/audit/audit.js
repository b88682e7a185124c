// The audit sheet: shows one sampled article at a time, takes its mark, and saves the marks as CSV.
"use strict";

const byId = (id) => document.getElementById(id);
const { sheet, edition } = document.body.dataset;
const entries = Array.from(document.querySelectorAll(".entry"), (node) => JSON.parse(node.textContent));
const buttons = Array.from(document.querySelectorAll("[data-mark]"));
let place = 0;
let isSaved = true;

// The marks. Each has its own key in the browser's storage, and is read from there every time, so tabs share them.

const storage = browsersStorage();
// Marks that the storage did not take. They last only as long as this tab.
const unstored = new Map();
const keyOf = (entry, ofEdition = edition) => [sheet, ofEdition, entry.url].join("\n");
const markOf = (entry) => unstored.get(entry) ?? storage?.getItem(keyOf(entry)) ?? "";

function browsersStorage() {
  try {
    return localStorage;
  } catch {
    return null; // some browsers give a local file no storage
  }
}

function setMark(entry, mark) {
  isSaved = false;
  try {
    if (mark) storage.setItem(keyOf(entry), mark);
    else storage.removeItem(keyOf(entry));
    unstored.delete(entry);
  } catch {
    unstored.set(entry, mark);
    byId("unstored").hidden = false;
    window.onbeforeunload = () => (isSaved ? undefined : true);
  }
}

function give(mark) {
  setMark(entries[place], mark);
  if (mark) show(place + 1);
  else showProgress();
}

function clearMarks() {
  if (!confirm("Clear all marks on this sheet? Those that you have saved or recorded stay as they are.")) return;
  for (const entry of entries) setMark(entry, "");
  show(0);
}

// Those of the latest other sheet of this sample, by URL. Earlier releases kept them all under the sample's name.
function earlierMarks() {
  const keys = Object.keys(storage ?? {}).map((key) => key.split("\n"));
  const editions = keys.filter(([name, other]) => name === sheet && other && other !== edition).map((key) => key[1]);
  const latest = editions.sort().at(-1);
  if (!latest) return JSON.parse(storage?.getItem(sheet) ?? "{}");
  return Object.fromEntries(entries.map((entry) => [entry.url, storage.getItem(keyOf(entry, latest))]));
}

function offerEarlierMarks() {
  const earlier = entries.some(markOf) ? {} : earlierMarks();
  const marked = entries.filter((entry) => earlier[entry.url]);
  byId("earlier").hidden = !marked.length;
  byId("earlier").firstChild.textContent =
    `This sheet has no marks. Another sheet of the same sample has marks for ${marked.length} of its articles.`;
  byId("take-over").onclick = () => {
    for (const entry of marked) setMark(entry, earlier[entry.url]);
    showFirstUnmarked();
  };
}

function csvCell(text) {
  const guarded = /^\s*[=+\-@']/.test(text) ? `'${text}` : text; // or a spreadsheet would run it
  return `"${guarded.replaceAll('"', '""')}"`;
}

function save() {
  const rows = entries.map((entry) => [entry.url, markOf(entry), entry.text_id, sheet].map(csvCell));
  const lines = [["url", "mark", "text_id", "sheet"], ...rows].map((row) => `${row.join(",")}\r\n`);
  const link = document.createElement("a");
  link.href = URL.createObjectURL(new Blob(["\ufeff", ...lines], { type: "text/csv" }));
  link.download = "marks.csv";
  link.click();
  isSaved = true;
  showProgress();
}

// Showing an article.

function add(parent, tag, properties = {}) {
  return parent.appendChild(Object.assign(document.createElement(tag), properties));
}

function fillStoredText(view, entry) {
  const part = (name) => view.querySelector(`.${name}`);
  const lang = entry.language;
  Object.assign(part("headline"), { textContent: entry.headline, dir: entry.headline_direction, lang });
  part("about").textContent = "";
  add(part("about"), "bdi", { textContent: entry.url }); // or Arabic words in it would turn the date around
  part("about").append(entry.day && ` · ${entry.day}`, ` · ${entry.words} words`);
  part("note").textContent = entry.note;
  const text = Object.assign(part("text"), { textContent: "", dir: entry.direction, lang });
  for (const { direction, passages } of entry.paragraphs) {
    const paragraph = add(text, "div", { dir: direction });
    for (const passage of passages) {
      add(paragraph, "span", { textContent: passage.text, className: passage.is_unplaced ? "unplaced" : "" });
    }
  }
}

function keptPages(entry) {
  const isNumbered = entry.pages.some((page) => page.number > 1);
  const heading = (page) => (isNumbered ? `<p class="page-number" dir="ltr">Page ${page.number}</p>` : "");
  const html = entry.pages.map((page) => heading(page) + page.html).join("");
  return html || '<p dir="ltr">There is no kept page to show.</p>';
}

function show(wanted) {
  place = Math.min(Math.max(wanted, 0), entries.length - 1);
  const entry = entries[place];
  fillStoredText(byId("reading"), entry);
  byId("reading").scrollTop = 0;
  byId("reading").focus({ preventScroll: true });
  byId("map").replaceChildren();
  const style = byId("page-style").outerHTML;
  byId("page").srcdoc = `<!doctype html>${style}<body class="kept" dir="${entry.direction}">${keptPages(entry)}`;
  showProgress();
}

function showFirstUnmarked() {
  show(entries.findIndex((entry) => !markOf(entry)));
}

function showProgress() {
  const marks = entries.map(markOf);
  const marked = marks.filter(Boolean).length;
  const ending = marked === entries.length && !isSaved ? ". Now save them." : "";
  byId("progress").textContent = `Article ${place + 1} of ${entries.length}; ${marked} marked${ending}`;
  for (const button of buttons) button.setAttribute("aria-pressed", button.dataset.mark === marks[place]);
  marks.forEach((mark, index) => {
    const cell = byId("strip").children[index];
    cell.className = mark ? (mark === "whole" ? "good" : "bad") : "";
    cell.classList.toggle("here", index === place);
  });
  offerEarlierMarks();
}

// Shaded text far from the story would otherwise be seen only by someone who scrolls through the whole page.
function drawMap() {
  const page = byId("page").contentDocument.documentElement;
  const boxes = Array.from(page.querySelectorAll(".stored"), (stored) => stored.getBoundingClientRect());
  const { scrollTop, scrollHeight } = page;
  const share = (pixels) => `${(100 * pixels) / scrollHeight}%`;
  byId("map").replaceChildren();
  for (const box of boxes) {
    Object.assign(add(byId("map"), "i").style, { top: share(box.top + scrollTop), height: share(box.height) });
  }
}

function scrollByMap(event) {
  const map = byId("map").getBoundingClientRect();
  const page = byId("page").contentDocument.documentElement;
  page.scrollTop = ((event.clientY - map.top) / map.height) * page.scrollHeight - page.clientHeight / 2;
}

function showShading() {
  const page = byId("page").contentDocument.documentElement;
  const first = page.querySelector(".stored");
  if (first) page.scrollTop += first.getBoundingClientRect().top - page.clientHeight / 4;
  drawMap();
}

// A frame is not split over sheets of paper, so print has all the articles in the page itself.
function fillPrinted() {
  byId("help").open = true;
  byId("printed").replaceChildren();
  entries.forEach((entry, index) => {
    const view = byId("printed-article").content.cloneNode(true);
    const boxes = buttons.map(({ dataset }) => `${dataset.mark === markOf(entry) ? "☒" : "☐"} ${dataset.mark}`);
    view.querySelector(".place").textContent = [`Article ${index + 1} of ${entries.length}`, ...boxes].join("\u2003");
    fillStoredText(view, entry);
    Object.assign(view.querySelector(".kept"), { innerHTML: keptPages(entry), dir: entry.direction, lang: entry.language });
    byId("printed").append(view);
  });
}

// Keys, buttons and events.

const actions = { arrowleft: () => show(place - 1), arrowright: () => show(place + 1), s: save, 0: () => give("") };

// On a keyboard for another script, such as Persian or Russian, a key counts by its place.
function nameOfKey({ key, code }) {
  const isOtherScript = /^[^\p{ASCII}\p{Script=Latin}]$/u.test(key);
  return (isOtherScript ? code.replace(/^(Key|Digit|Numpad)/, "") : key).toLowerCase();
}

function onKey(event) {
  const action = actions[nameOfKey(event)];
  if (!action || event.ctrlKey || event.metaKey || event.altKey) return;
  event.preventDefault();
  if (!event.repeat) action(); // a key that is held down must not mark texts unseen
}

buttons.forEach((button, index) => {
  button.onclick = actions[index + 1] = actions[button.dataset.mark[0]] = () => give(button.dataset.mark);
});
entries.forEach((_, index) => add(byId("strip"), "i", { onclick: () => show(index) }));
for (const button of document.querySelectorAll(".enlarge")) {
  button.onclick = () => {
    button.textContent = button.closest("section").classList.toggle("enlarged") ? "show both" : "enlarge";
    showShading();
  };
}
byId("back").onclick = actions.arrowleft;
byId("next").onclick = actions.arrowright;
byId("unmark").onclick = actions[0];
byId("clear").onclick = clearMarks;
byId("save").onclick = save;
byId("map").onclick = scrollByMap;
byId("page").onload = ({ target }) => {
  target.contentDocument.documentElement.lang = entries[place].language;
  target.contentDocument.addEventListener("keydown", onKey);
  showShading();
};
byId("help").open = !document.querySelector(".enlarge").offsetParent; // a phone has no room for it
document.addEventListener("keydown", onKey);
window.onresize = drawMap;
window.onstorage = window.onfocus = showProgress;
window.onbeforeprint = fillPrinted;
matchMedia("print").addEventListener("change", ({ matches }) => matches && fillPrinted());
showFirstUnmarked();
