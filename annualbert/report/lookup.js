// The search for a word. `lookup.py` packs its data. Words only ever become text nodes.
"use strict";

const byId = (id) => document.getElementById(id);
const number = (value, digits = 0) => value.toLocaleString("en", { maximumFractionDigits: digits });

function make(tag, attributes, ...children) {
  const node = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children);
  return node;
}

async function unpack(text) {
  const letters = atob(text);
  const packed = new Uint8Array(letters.length);
  for (let i = 0; i < packed.length; i++) packed[i] = letters.charCodeAt(i);
  const stream = new Blob([packed]).stream().pipeThrough(new DecompressionStream("gzip"));
  const bytes = new Uint8Array(await new Response(stream).arrayBuffer());
  const end = bytes.indexOf(10);
  const data = JSON.parse(new TextDecoder().decode(bytes.subarray(0, end)));
  data.places = bytes.subarray(end + 1);
  const size = data.searched * data.models.length * data.top;
  data.similarities = new Int8Array(bytes.buffer, end + 1 + size * data.width);
  data.index = new Map(data.words.map((word, place) => [word, place]));
  return data;
}

function neighbours(data, word, year) {
  const model = data.models.indexOf(year);
  const found = [];
  for (let rank = 0; model >= 0 && word < data.searched && rank < data.top; rank++) {
    const at = (word * data.models.length + model) * data.top + rank;
    const bytes = data.places.subarray(at * data.width, (at + 1) * data.width);
    const place = bytes.reduceRight((sum, byte) => sum * 256 + byte, 0) - 1;
    if (place >= 0) found.push({ word: data.words[place], similarity: data.similarities[at] / 100 });
  }
  return found;
}

function chip(word, kind = "", ...after) {
  return make("button", { type: "button", class: `chip ${kind}`, "data-word": word }, word, ...after);
}

function history(data, word) {
  const entered = data.entryYears[word];
  const years = [...new Set([...Object.keys(data.counts).map(Number), ...data.models])];
  const uses = (year) => data.counts[year]?.[word] ?? 0;
  const rate = (year) => (1e6 * uses(year)) / Math.max(data.totals[year] ?? 0, 1);
  const peak = Math.max(...years.map(rate), 1e-9);
  let before = [];
  const rows = years.sort((a, b) => a - b).map((year) => {
    const near = neighbours(data, word, year);
    const kind = (each) => (before.includes(each.word) ? "kept" : "");
    const chips = near.map((each) =>
      chip(each.word, kind(each), make("small", {}, each.similarity.toFixed(2))));
    if (near.length) before = near.map((each) => each.word);
    const why = year < entered ? "not entered yet" : data.models.includes(year) ? "left out" : "no model";
    const bar = make("span", { class: "bar" });
    bar.style.width = `${(100 * rate(year)) / peak}%`;
    return make("tr", { class: year < entered ? "early" : "" },
      make("th", { scope: "row" }, year),
      make("td", { class: "uses" }, number(uses(year))),
      make("td", { class: "rate" }, number(rate(year), rate(year) < 10 ? 1 : 0)),
      make("td", { class: "track" }, bar),
      make("td", { class: "near" }, ...(chips.length ? chips : [why])));
  });
  const total = years.reduce((sum, year) => sum + uses(year), 0);
  const first = entered === years[0] ? ", with the first model" : "";
  const names = ["year", "uses", "per million", "", "nearest words, with their cosines"];
  const answer = [
    make("p", { class: "verdict" }, make("strong", {}, data.words[word]),
      ` entered the vocabulary in ${entered}${first}, and is used ${number(total)} times in all.`),
    make("table", {},
      make("thead", {}, make("tr", {}, ...names.map((name) => make("th", { scope: "col" }, name)))),
      make("tbody", {}, ...rows)),
  ];
  if (word >= data.searched) {
    answer.splice(1, 0, make("p", { class: "cut" },
      `Its neighbours are left out for size: this page holds them for the ${number(data.searched)} `
      + `most used of ${number(data.vocabulary)} words. `,
      make("code", {}, "annualbert neighbors WORD"), " gives any word's."));
  }
  return answer;
}

const unaccented = (text) => text.normalize("NFD").replace(/\p{M}/gu, "");

// The known words within what was typed, however accented, and then those that start like one.
function similar(data, word) {
  data.plain ??= data.words.map(unaccented);
  const parts = [unaccented(word), ...unaccented(word).match(/[\p{L}\p{N}]+/gu) ?? []];
  const matching = (test) => parts.flatMap((part) => data.words.filter((_, n) => test(data.plain[n], part)));
  const found = [...matching((a, b) => a === b), ...matching((a, b) => a.startsWith(b))];
  return [...new Set(found)].filter((each) => each !== word).slice(0, 6);
}

function answer(data, typed) {
  // Letter by letter, as the tokenizer does it: a final sigma stays a sigma.
  const word = [...typed.trim().normalize("NFC")].map((letter) => letter.toLowerCase()).join("");
  const others = word ? similar(data, word) : [];
  const offered = others.length ? others : data.examples.map((place) => data.words[place]);
  byId("offered").replaceChildren(...offered.map((each) => chip(each)));
  let found = [];
  if (data.index.has(word)) {
    found = history(data, data.index.get(word));
  } else if (word) {
    const why = data.words.length < data.vocabulary
      ? ` is not among the ${number(data.words.length)} most used words, which are all that this `
        + `page has room for. The vocabulary has ${number(data.vocabulary)}.`
      : " is not in the vocabulary: the corpus uses it too rarely, or the models read it as "
        + "several words. A space and most hyphens separate words.";
    found = [make("p", { class: "verdict" }, make("strong", {}, word), why)];
  }
  byId("answer").replaceChildren(...found);
}

async function start() {
  const data = await unpack(byId("words").textContent);
  const field = byId("word");
  const ask = (word) => answer(data, (field.value = word));
  field.addEventListener("input", () => answer(data, field.value));
  byId("lookup").addEventListener("click", (event) => {
    const chosen = event.target.closest("[data-word]");
    if (!chosen) return;
    ask(chosen.dataset.word);
    byId("answer").focus({ preventScroll: true });
    if (field.getBoundingClientRect().top < 0) byId("lookup").scrollIntoView();
  });
  field.disabled = false;
  ask(data.words[data.examples[0] ?? 0] ?? "");
}

// A link to a folded table opens it.
addEventListener("hashchange", () => byId(location.hash.slice(1))?.closest("details")?.setAttribute("open", ""));
if (byId("words")) start();
