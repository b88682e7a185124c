// The audit sheet: shows one sampled article at a time, takes its mark, and saves the marks as CSV.
"use strict";

const PAGE_STYLE = `<style>
  body { font: 14px/1.5 system-ui, sans-serif; color: #39434e; margin: 6px 20px 20px; overflow-wrap: anywhere; }
  h1 { font-size: 21px; } h2, h3 { font-size: 16px; } pre { white-space: pre-wrap; } a { color: #2a6f97; }
  .stored { background: #e1f0f8; color: #1c2530; scroll-margin-top: 140px; }
</style>`;
const NO_PAGE = "<p>No kept page was found for this article. Look it up at its URL.</p>";
// A shorter block, such as a menu's entry, may be within the text by chance.
const LEAST_QUOTED = 40;

const byId = (id) => document.getElementById(id);
const sheet = document.body.dataset.sheet;
const entries = Array.from(document.querySelectorAll(".entry"), (node) => JSON.parse(node.textContent));
const buttons = Array.from(document.querySelectorAll("[data-mark]"));
const marks = remembered();
let place = Math.max(entries.findIndex((entry) => !marks[entry.url]), 0);
let isSaved = true;

function remembered() {
  try {
    return JSON.parse(localStorage.getItem(sheet)) ?? {};
  } catch {
    return {}; // some browsers give a local file no storage
  }
}

function remember() {
  try {
    localStorage.setItem(sheet, JSON.stringify(marks));
  } catch {
    window.onbeforeunload = () => (isSaved ? undefined : true);
  }
}

function show(wanted) {
  place = Math.min(Math.max(wanted, 0), entries.length - 1);
  const entry = entries[place];
  byId("headline").textContent = entry.headline;
  byId("about").textContent = [entry.url, entry.day, `${entry.words} words`, entry.note].filter(Boolean).join(" · ");
  byId("text").textContent = entry.text;
  byId("reading").scrollTop = 0;
  byId("reading").focus();
  byId("page").srcdoc = `<!doctype html>${PAGE_STYLE}<body dir="auto">${entry.pages.join("<hr>") || NO_PAGE}`;
  showProgress();
}

function showProgress() {
  const marked = entries.filter((entry) => marks[entry.url]).length;
  const ending = marked === entries.length ? (isSaved ? "" : ". Press S to save.") : "";
  byId("progress").textContent = `Article ${place + 1} of ${entries.length}; ${marked} marked${ending}`;
  for (const button of buttons) {
    button.setAttribute("aria-pressed", button.dataset.mark === marks[entries[place].url]);
  }
  entries.forEach((entry, index) => {
    const mark = marks[entry.url];
    const cell = byId("strip").children[index];
    cell.className = mark ? (mark === "whole" ? "good" : "bad") : "";
    cell.classList.toggle("here", index === place);
  });
}

function shadeStoredParagraphs(page) {
  const squashed = (text) => text.replace(/\s+/g, "");
  const text = entries[place].text;
  const whole = squashed(text);
  const paragraphs = new Set(text.split("\n").map(squashed));
  for (const block of page.querySelectorAll("p, li, h2, h3, h4, blockquote, td, pre, div")) {
    const own = squashed(block.textContent);
    const isStored = own.length < LEAST_QUOTED ? own && paragraphs.has(own) : whole.includes(own);
    if (isStored) block.classList.add("stored");
  }
  page.querySelector(".stored")?.scrollIntoView();
}

function give(mark) {
  marks[entries[place].url] = mark;
  isSaved = false;
  remember();
  show(place + 1);
}

function csvCell(text) {
  const guarded = /^\s*[=+\-@']/.test(text) ? `'${text}` : text; // or a spreadsheet would run it
  return `"${guarded.replaceAll('"', '""')}"`;
}

function save() {
  const rows = entries.map((entry) => [entry.url, marks[entry.url] ?? "", entry.text_id, sheet].map(csvCell));
  const lines = [["url", "mark", "text_id", "sheet"], ...rows].map((row) => `${row.join(",")}\r\n`);
  const link = document.createElement("a");
  link.href = URL.createObjectURL(new Blob(["\ufeff", ...lines], { type: "text/csv" }));
  link.download = "marks.csv";
  link.click();
  isSaved = true;
  showProgress();
}

const actions = { arrowleft: () => show(place - 1), arrowright: () => show(place + 1), s: save };

function onKey(event) {
  const action = actions[event.key.toLowerCase()];
  if (!action || event.ctrlKey || event.metaKey || event.altKey) return;
  event.preventDefault();
  if (!event.repeat) action(); // a key that is held down must not mark texts unseen
}

buttons.forEach((button, index) => {
  button.onclick = actions[index + 1] = actions[button.dataset.mark[0]] = () => give(button.dataset.mark);
});
entries.forEach((_, index) => {
  byId("strip").appendChild(document.createElement("i")).onclick = () => show(index);
});
byId("back").onclick = actions.arrowleft;
byId("next").onclick = actions.arrowright;
byId("save").onclick = save;
byId("page").onload = ({ target }) => {
  target.contentDocument.addEventListener("keydown", onKey);
  shadeStoredParagraphs(target.contentDocument);
};
document.addEventListener("keydown", onKey);
show(place);
