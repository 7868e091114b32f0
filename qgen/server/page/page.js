// The server counts offsets in code points and JavaScript in UTF-16 units, so text is cut as arrays of code points.
const points = (text) => Array.from(text);
const byId = (id) => document.getElementById(id);
const PASTED = "pasted text";
const SHOWN_AROUND = 80; // Code points of the passage on each side of the answer's sentence.
const SENT_AROUND = 3000; // Units of the text on each side of a selection.

let file = null; // The opened file, until the text box is edited.
let quizzes = [];
let cards = []; // Each is { quiz, pair, item }: a pair as edited, and its list item.
let running = null;
let edited = false;

function element(tag, className, ...children) {
  const made = document.createElement(tag);
  if (className) made.className = className;
  made.append(...children);
  return made;
}

function tell(message, fault = false) {
  byId("status").textContent = message;
  byId("status").classList.toggle("fault", fault);
  if (fault) byId("status").scrollIntoView({ block: "nearest" });
}

async function call(path, body, signal) {
  const isFile = body instanceof File;
  const response = await fetch(path, {
    method: "POST",
    headers: { "Content-Type": isFile ? "application/octet-stream" : "application/json" },
    body: isFile ? body : JSON.stringify(body),
    signal,
  });
  if (response.ok) return response;
  const refusal = await response.json().catch(() => ({}));
  throw new Error(refusal.detail ?? `The server failed (${response.status}).`);
}

// Runs one task at a time, and shows the message that it returns or throws.
async function run(message, task) {
  running?.abort();
  const mine = (running = new AbortController());
  showBusy(true);
  tell(message);
  try {
    tell(await task(mine.signal));
  } catch (error) {
    if (running !== mine) return;
    if (error.name === "AbortError") tell("Stopped.");
    else tell(error instanceof TypeError ? "The server did not answer. Is qgen serve running?" : error.message, true);
  }
  if (running === mine) showBusy(false);
}

function showBusy(busy) {
  if (document.activeElement === byId("stop")) byId("ask").focus();
  byId("stop").hidden = !busy;
  byId("source").classList.toggle("busy", busy);
}

function ask(source) {
  if (!source && !byId("text").value.trim()) return tell("Paste a text or open a file first.", true);
  if (edited && !confirm("Replace the questions that you have edited?")) return;
  const options = { choices: byId("choices").checked ? 4 : 0 };
  if (byId("count").value) options.n = Number(byId("count").value);
  run("Writing questions…", async (signal) => {
    const response = source
      ? await sendFile(source, options, signal)
      : await call("api/ask", { ...options, name: PASTED, text: byId("text").value }, signal);
    ({ quizzes } = await response.json());
    if (source) {
      file = source;
      byId("text").value = quizzes.flatMap((quiz) => quiz.passages.map((passage) => passage.text)).join("\n\n");
    }
    cards = quizzes.flatMap((quiz) => quiz.pairs.map((pair) => card(quiz, pair)));
    edited = false;
    byId("pairs").replaceChildren();
    for (const { item } of cards) byId("pairs").append(item);
    count();
    const problem = quizzes.find((quiz) => quiz.problem)?.problem ?? "";
    if (!cards.length) throw new Error(problem || "The text held no good questions. It needs whole sentences that state facts.");
    const unread = quizzes.find((quiz) => quiz.unread)?.unread;
    const fewer = cards.length < options.n * quizzes.length ? " The text held no more good ones." : "";
    return `Wrote ${cards.length} question${cards.length === 1 ? "" : "s"}${source ? ` from ${source.name}` : ""}.${fewer} ${problem}${unread ? ` Note: ${unread}` : ""}`;
  });
}

async function sendFile(source, options, signal) {
  const limit = (await (await fetch("health", { signal })).json()).body_bytes;
  if (source.size > limit) throw new Error(`${source.name} is over the limit of ${limit / 1e6} MB. Use qgen ask for it.`);
  const query = new URLSearchParams({ ...options, name: source.name });
  if (byId("pages").value.trim()) query.set("pages", byId("pages").value);
  return call(`api/ask-file?${query}`, source, signal);
}

function open(source) {
  if (!source) return;
  byId("pages").value = "";
  const paged = /\.pdf$/i.test(source.name);
  byId("pages-field").hidden = !paged;
  if (paged) file = source; // Even if it is stopped or refused whole, so that some of its pages can be tried.
  ask(source);
}

function askAboutSelection() {
  const { value, selectionStart, selectionEnd } = byId("text");
  const selected = value.slice(selectionStart, selectionEnd);
  const answer = selected.trim();
  if (!answer) return tell("Select the answer in your text first.", true);
  const start = selectionStart + selected.indexOf(answer);
  const end = start + answer.length;
  // The answer's paragraph, or as much of a long one as the model could use, in whole code points.
  const before = value.slice(Math.max(start - SENT_AROUND, 0), start).split(/\n\s*\n/).pop().replace(/^[\udc00-\udfff]/, "");
  const after = value.slice(end, end + SENT_AROUND).split(/\n\s*\n/)[0].replace(/[\ud800-\udbff]$/, "");
  const passage = before + answer + after;
  run("Writing a question…", async (signal) => {
    const request = { passage, answer, answer_start: points(before).length };
    const pair = await (await call("api/question", request, signal)).json();
    if (cards.some((other) => other.pair.id === pair.id)) return "That question is already in the list.";
    const holds = (quiz) => quiz.passages.find(({ text }) => text.includes(passage));
    let quiz = quizzes.find(holds) ?? quizzes.find(({ name }) => name === PASTED);
    if (!quiz) quizzes.push((quiz = { name: PASTED, passages: [] }));
    if (!holds(quiz)) quiz.passages.push({ text: passage });
    pair.source = [quiz.name, holds(quiz).place].filter(Boolean).join(", ");
    cards.unshift(card(quiz, pair));
    edited = true;
    byId("pairs").prepend(cards[0].item);
    cards[0].item.scrollIntoView({ block: "nearest" });
    count();
    return `Added: ${pair.question}`;
  });
}

function card(quiz, pair) {
  const item = byId("pair").content.firstElementChild.cloneNode(true);
  const question = item.querySelector(".question");
  const asked = points(pair.question);
  let done = 0;
  for (const [start, end] of pair.copied) {
    question.append(asked.slice(done, start).join(""), element("span", "copied", asked.slice(start, end).join("")));
    done = end;
  }
  question.append(asked.slice(done).join(""));
  question.oninput = () => Object.assign(pair, { question: question.textContent.replace(/\s+/g, " ").trim(), copied: [] });
  item.onkeydown = (event) => {
    // It would break the question's line, or start a download from the answer's box.
    if (event.key === "Enter" && !event.isComposing) event.preventDefault();
  };

  const answer = item.querySelector(".answer");
  const right = pair.choices.indexOf(pair.answer);
  const original = { ...pair };
  answer.value = pair.answer.replace(/\s+/g, " ");
  answer.oninput = () => {
    const moved = placed(answer.value, original);
    answer.setCustomValidity(moved ? "" : "The answer must be words of the passage.");
    if (!moved) return;
    Object.assign(pair, moved);
    if (right >= 0) pair.choices[right] = pair.answer;
    showPassage(item, pair);
  };
  pair.choices.forEach((choice, place) => {
    if (place === right) return;
    const option = Object.assign(element("input"), { value: choice, dir: "auto" });
    option.oninput = () => (pair.choices[place] = option.value.trim());
    item.querySelector(".answers").append(element("label", "", "Wrong", option));
  });
  item.querySelector(".keep").onchange = (event) => {
    answer.disabled = !event.target.checked; // So that it cannot block a download that it is not in.
    count();
  };
  item.querySelector(".origin").textContent = `${pair.source} · score ${pair.score.toFixed(2)}`;
  showPassage(item, pair);
  return { quiz, pair, item };
}

// Where `typed` stands in the pair's passage, nearest to its answer, or null.
function placed(typed, pair) {
  const words = typed.trim().replace(/[\\^$.*+?()[\]{}|]/g, "\\$&").replace(/\s+/g, "\\s+");
  const target = points(pair.context).slice(0, pair.answer_start).join("").length;
  const found = words ? [...pair.context.matchAll(new RegExp(words, "giu"))] : [];
  if (!found.length) return null;
  const best = found.reduce((a, b) => (Math.abs(b.index - target) < Math.abs(a.index - target) ? b : a));
  const start = points(pair.context.slice(0, best.index)).length;
  const sentence = [Math.min(pair.sentence[0], start), Math.max(pair.sentence[1], start + points(best[0]).length)];
  return { answer: best[0], answer_start: start, sentence };
}

function showPassage(item, pair) {
  const text = points(pair.context);
  const cut = (start, end) => text.slice(Math.max(start, 0), end).join("");
  const [first, last] = pair.sentence;
  const end = pair.answer_start + points(pair.answer).length;
  const before = cut(first - SHOWN_AROUND, first);
  const after = cut(last, last + SHOWN_AROUND);
  item.querySelector(".passage").replaceChildren(
    first > SHOWN_AROUND ? `…${before.replace(/^\S*\s/, "")}` : before,
    element("span", "", cut(first, pair.answer_start), element("mark", "", pair.answer), cut(end, last)),
    last + SHOWN_AROUND < text.length ? `${after.replace(/\s\S*$/, "")}…` : after,
  );
}

const kept = () => cards.filter(({ item }) => item.querySelector(".keep").checked);

function count() {
  byId("empty").hidden = cards.length > 0;
  byId("legend").hidden = byId("export").hidden = !cards.length;
  byId("download").textContent = `Download ${kept().length}`;
  byId("download").disabled = !kept().length;
}

function download() {
  const format = byId("format").value;
  const blank = kept().find(({ pair }) => !pair.question);
  if (blank) {
    blank.item.querySelector(".question").focus();
    return tell("A question is empty. Write it, or untick it.", true);
  }
  const parts = new Map(
    quizzes.map((quiz) => [quiz, { ...quiz, passages: format === "beir" ? quiz.passages : [], pairs: [] }]),
  );
  for (const { quiz, pair } of kept()) {
    const choices = [...new Set(pair.choices.filter(Boolean))]; // Emptying a wrong option removes it.
    parts.get(quiz).pairs.push({ ...pair, choices: choices.length > 1 ? choices : [] });
  }
  run("Making the file…", async (signal) => {
    const response = await call("api/export", { format, quizzes: [...parts.values()] }, signal);
    const name = response.headers.get("Content-Disposition").split('"')[1];
    const href = URL.createObjectURL(await response.blob());
    Object.assign(element("a"), { href, download: name }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60_000);
    edited = false;
    return `Downloaded ${name}.`;
  });
}

function on(target, type, act) {
  target.addEventListener(type, (event) => {
    // Dragged text is left to the text box.
    if (event.dataTransfer && !event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    act(event);
  });
}

on(byId("source"), "submit", () => ask(file));
on(byId("export"), "submit", download);
on(byId("about"), "click", askAboutSelection);
on(byId("stop"), "click", () => running.abort());
on(byId("open"), "click", () => byId("file").click());
on(byId("file"), "change", ({ target }) => {
  open(target.files[0]);
  target.value = ""; // So that the same file can be opened again.
});
on(document, "dragover", () => document.body.classList.add("dragging"));
on(document, "dragleave", () => document.body.classList.remove("dragging"));
on(document, "drop", ({ dataTransfer }) => {
  document.body.classList.remove("dragging");
  open(dataTransfer.files[0]);
});
byId("text").oninput = () => {
  file = null;
  byId("pages-field").hidden = true;
};
byId("pairs").oninput = () => (edited = true);
window.onbeforeunload = (event) => (edited ? event.preventDefault() : undefined);
