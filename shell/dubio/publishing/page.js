// Walks the states that `dubio publish` has worked out, and draws the records of content.py. It does no reasoning.
// Users' text only ever becomes a text node.

const source = document.getElementById("data");
const { about: aboutPlace, states, exits, pool } = await inflated(source.textContent);
const about = unpack(aboutPlace);
const CHECK_PREFIX = "check ";
const SHORT_LABEL = 14; // characters; two such choices stand side by side

// The user's steps, first to last. Each has the `question`, what was `said`, the `choice` and the state that it led
// `to`, which is null off the worked paths. One that checked an answer again has the word of that answer in `checked`.
let trail = history.state?.edition === source.dataset.edition ? history.state.trail : [];

// The data

/** The value of some JSON that was packed with zlib and Base64. */
function inflated(text) {
  const bytes = Uint8Array.from(atob(text), (character) => character.charCodeAt(0));
  return new Response(new Response(bytes).body.pipeThrough(new DecompressionStream("deflate"))).json();
}

/** The value at a place in the pool, with all its parts. */
function unpack(place) {
  const entry = pool[place];
  if (Array.isArray(entry)) return entry.map(unpack);
  if (typeof entry !== "object") return entry;
  return Object.fromEntries(unpack(entry.k).map((key, index) => [key, unpack(entry.v[index])]));
}

function stateNumber(steps = trail) {
  return steps.length ? steps.at(-1).to : 0;
}

function plainText(parts) {
  return parts.map((part) => part.address ?? part).join("");
}

/** The command that comes to the same place. Within a stage, a later answer to a question replaces the earlier one. */
function command() {
  const words = [];
  let stage = new Map();
  for (const { choice } of trail) {
    for (const { name, word } of choice.answers ?? []) stage.set(name, word);
    if (choice.word) {
      words.push(...stage.values(), choice.word);
      stage = new Map();
    }
  }
  return [about.command, ...words, ...stage.values()].join(" -a ");
}

function summary(state) {
  const lines = [about.title, ""];
  if (state) {
    const { stop, action, help, advice = [], ruledOut, kind } = state.prompt;
    const passages = [action, kind === "repair" && help, ...advice].filter(Boolean).map(plainText);
    lines.push(`${state.status}: ${state.headline}`, ...[stop, ...passages, ruledOut].filter(Boolean));
  } else {
    lines.push("No verdict yet: these answers lead off the page’s paths.");
  }
  const steps = [...(about.given ?? []), ...trail];
  if (steps.length) lines.push("", "Answers and steps:", ...steps.map((step) => `- ${step.question} → ${step.said}`));
  lines.push("", "To go on from here:", command());
  return lines.join("\n");
}

// Moving

function take(question, choice, said = choice.label) {
  go([...trail, { question, said, choice, to: exits[stateNumber()][choice.key] ?? null }]);
}

/** Answers a question whose answer was in doubt. To stand by that answer is to stay in this state. */
function takeAgain(doubt, choice, said = choice.label) {
  const checked = doubt.standing.word;
  const to = choice.answers[0].word === checked ? stateNumber() : exits[stateNumber()][CHECK_PREFIX + choice.key];
  go([...trail, { question: `Checked again: ${doubt.question.text}`, said, choice, to: to ?? null, checked }]);
}

function go(steps) {
  trail = steps;
  const state = draw();
  const isAsking = state && ["question", "ticks"].includes(state.prompt.kind);
  const news = [trail.at(-1)?.choice.remark, isAsking && `${state.status}: ${state.headline}`];
  byId("announcement").textContent = news.filter(Boolean).join(" ");
  focusPrompt();
  // A phone may drop the page while its user does a repair. The tab keeps the steps, and the address stays bare.
  history.replaceState({ edition: source.dataset.edition, trail }, "");
}

function focusPrompt() {
  byId("prompt").focus({ preventScroll: true });
  const { top, bottom } = byId("prompt").getBoundingClientRect();
  if (top < 0 || bottom > innerHeight) byId("card").scrollIntoView();
}

// Elements

function byId(id) {
  return document.getElementById(id);
}

/** An element with these attributes. A child that is a string becomes text, and one that is empty is left out. */
function element(tag, attributes, ...children) {
  const made = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  return fill(made, children);
}

function fill(parent, ...children) {
  parent.replaceChildren(...children.flat(Infinity).filter(Boolean));
  return parent;
}

function withLinks(parts) {
  return parts.map((part) => {
    if (!part.address) return part;
    return element("a", { href: part.address, target: "_blank", rel: "noopener noreferrer", dir: "ltr" }, part.address);
  });
}

/** A paragraph that keeps its lines, of a text or of its parts. Nothing if there is no text. */
function paragraph(text, style = "") {
  if (!text) return null;
  const parts = [text].flat();
  const steps = plainText(parts).includes("\n") ? "steps" : "";
  return element("p", { class: `lines ${steps} ${style}`, dir: "auto" }, withLinks(parts));
}

function button(label, act, style = "") {
  const made = element("button", { type: "button", class: style, dir: "auto" }, label);
  // The second half of a double click would answer a question that the user has not seen.
  made.addEventListener("click", (event) => event.detail > 1 || act());
  return made;
}

function heading(kicker, text) {
  const above = element("span", { class: "kicker" }, kicker, element("span", { class: "unseen" }, ": "));
  return element("h2", { id: "prompt", tabindex: -1 }, above, element("span", { class: "lines", dir: "auto" }, text));
}

function choiceGroup(buttons, style = "") {
  return element("div", { class: `choices ${style}`, role: "group", "aria-labelledby": "prompt" }, buttons);
}

/** Text with a button that copies it. The Clipboard API is not used, since a frame in a wiki is denied it. */
function copyable(text, label, direction) {
  const shown = element("pre", direction ? { class: "command", dir: direction } : { class: "lines" }, text);
  const result = element("span", { class: "quiet", role: "status" });
  function copy() {
    getSelection().selectAllChildren(shown);
    result.textContent = document.execCommand("copy") ? "Copied." : "It is selected: copy it from here.";
  }
  return element("div", { class: "stack" }, shown, element("div", { class: "copy" }, button(label, copy), result));
}

function commandBox() {
  return copyable(command(), "Copy the command", "ltr");
}

// Questions

function questionControls(question, answer) {
  const { choices, unknown, number } = question;
  const isPair = choices.length === 2 && choices.every((choice) => choice.label.length <= SHORT_LABEL);
  const buttons = choices.map((choice) => button(choice.label, () => answer(choice)));
  return [
    paragraph(question.help, "help"),
    number && numberEntry(number, choices, answer),
    choiceGroup([buttons, button(unknown.label, () => answer(unknown), "unknown")], isPair ? "pair" : ""),
  ];
}

/** A field whose number picks the band that it lies in. */
function numberEntry({ unit = "", limits, bands }, choices, answer) {
  const input = element("input", { id: "number", type: "text", autocomplete: "off", "aria-describedby": "error" });
  if (!limits.startsWith("-")) input.inputMode = "decimal"; // some phones' number pads have no minus
  const error = element("p", { id: "error", class: "error", role: "alert" });

  function enter() {
    let typed = input.value.trim().replace("−", "-");
    if (unit && typed.toLowerCase().endsWith(unit.toLowerCase())) typed = typed.slice(0, -unit.length).trim();
    const number = /^[-+]?(\d+[.,]?\d*|[.,]\d+)$/.test(typed) ? Number(typed.replace(",", ".")) : NaN;
    const choice = choices[bands.findIndex(([first, last]) => Number(first) <= number && number <= Number(last))];
    if (/[1-9]\d*,\d{3}$/.test(typed)) {
      error.textContent = "That comma may mark thousands or decimals. Leave it out, or type a point.";
    } else if (choice) {
      const reading = `${typed} ${unit}`.trim();
      return answer(choice, reading === choice.label ? reading : `${reading} (${choice.label})`);
    } else if (Number(bands[0][0]) < number && number < Number(bands.at(-1)[1])) {
      error.textContent = "That falls between two bands. Choose one below.";
    } else {
      error.textContent = `Type a number from ${limits}.`;
    }
    input.setAttribute("aria-invalid", "true");
  }

  // A sandboxed frame submits no forms.
  input.addEventListener("keydown", (event) => event.key === "Enter" && enter());
  return [
    element("label", { for: "number", class: "quiet" }, `Type a number, ${limits}`),
    element("div", { class: "entry" }, input, unit && element("bdi", {}, unit), button("Answer", enter, "primary")),
    error,
    element("p", { class: "quiet" }, "Or choose its band:"),
  ];
}

function tickControls({ text, help, lines, unknown }) {
  const boxes = lines.map(() => element("input", { type: "checkbox" }));

  function done() {
    const picks = lines.map((line, index) => (boxes[index].checked ? line.yes : line.no));
    const ticked = lines.filter((_, index) => boxes[index].checked).map((line) => line.label);
    const choice = { key: picks.map((pick) => pick.key).join(), answers: picks.flatMap((pick) => pick.answers) };
    take(text, choice, ticked.join(", ") || "none");
  }

  const ticks = lines.map(({ label }, at) => element("label", { class: "tick" }, boxes[at], element("bdi", {}, label)));
  const buttons = [button("done", done, "primary"), button(unknown.label, () => take(text, unknown), "unknown")];
  return [
    paragraph(help, "help"),
    paragraph("Tick all that apply, or none.", "quiet"),
    choiceGroup(ticks),
    element("div", { class: "choices" }, buttons),
  ];
}

// The card

function adviceOf({ action, advice = [] }) {
  return [paragraph(action, "advice"), advice.map((parts) => paragraph(parts, "advice"))];
}

/** For each kind of prompt, the card's tone and its content. */
const CARDS = {
  question: ({ prompt }) => [
    "",
    heading("Question", prompt.text),
    questionControls(prompt, (choice, said) => take(prompt.text, choice, said)),
  ],
  ticks: ({ prompt }) => ["", heading("Question", prompt.text), tickControls(prompt)],
  decision({ prompt }) {
    const buttons = prompt.choices.map((choice) => {
      const label = [choice.label, element("small", {}, choice.best ? `${choice.detail}, the best` : choice.detail)];
      return button(label, () => take(prompt.text, choice), choice.best ? "primary" : "");
    });
    const content = [paragraph(prompt.help, "help"), paragraph(prompt.stop, "quiet"), adviceOf(prompt)];
    return ["good", heading("Decision", prompt.text), content, choiceGroup(buttons)];
  },
  repair({ prompt }) {
    const buttons = prompt.choices.map((choice, index) =>
      button(choice.label, () => take(`Repair: ${prompt.text}`, choice), index ? "" : "primary"),
    );
    const advice = [prompt.help, ...(prompt.advice ?? [])].map((parts) => paragraph(parts, "advice"));
    const reasons = [prompt.action, prompt.stop].map((text) => paragraph(text, "quiet"));
    return ["good", heading("Try this repair", prompt.text), advice, reasons, choiceGroup(buttons, "pair")];
  },
  verdict({ prompt, status, headline, step }) {
    const next = prompt.choices?.map((choice) => button(choice.label, () => take(`${step} ends`, choice), "primary"));
    const content = [paragraph(prompt.stop), adviceOf(prompt), paragraph(prompt.ruledOut, "quiet")];
    return [prompt.clear ? "good" : "warning", heading(status, headline), content, next && choiceGroup(next)];
  },
  impossible({ prompt, headline }) {
    const ways = trail.map((step, index) => {
      const isSuspect = step.choice.answers?.some(({ name }) => prompt.suspects.includes(name));
      return isSuspect && button(`Change “${step.question} ${step.said}”`, () => go(trail.slice(0, index)));
    });
    return ["warning", heading("Impossible answers", headline), paragraph(prompt.stop), choiceGroup(ways)];
  },
};

/** The card for a step that leads to no worked state. `before` is the state in which that step was taken. */
function offThePathsCard(before) {
  const repairs = before.repairs?.map(({ action, cures, advice }) => {
    const more = [paragraph(`It cures: ${cures}`, "quiet"), paragraph(advice, "advice")];
    const title = element("summary", { dir: "auto" }, action);
    return element("li", {}, element("details", { class: "panel" }, title, element("div", { class: "stack" }, more)));
  });
  return [
    "warning",
    heading("Off the worked paths", "This page cannot go on from these answers"),
    paragraph("It holds only the likelier paths. With Dubio and the rule base, this goes on from exactly here:"),
    commandBox(),
    repairs && [
      element("h3", {}, "Or look into these repairs"),
      paragraph("They are in order of likelihood over cost, as things stood before your last step.", "quiet"),
      element("ol", { class: "repairs stack" }, repairs),
    ],
  ];
}

function doubtNotice(doubt) {
  if (!doubt || trail.some((step) => step.checked === doubt.standing.word)) return null;

  function askAgain() {
    const controls = questionControls(doubt.question, (choice, said) => takeAgain(doubt, choice, said));
    drawCard("", heading("Check again", doubt.question.text), controls, button("Cancel", () => go(trail), "plain"));
    focusPrompt();
  }

  return element("div", { class: "notice stack" }, paragraph(doubt.text), button("Check that answer again", askAgain));
}

function drawCard(tone, ...content) {
  fill(byId("card"), content).className = `card ${tone}`;
}

// The rest of the page

function beliefsTitle(state) {
  if (!state) return "Hypotheses before your last step";
  const isOnCard = ["verdict", "impossible", "decision"].includes(state.prompt.kind);
  return isOnCard ? "Hypotheses" : `${state.status}: ${state.headline}`;
}

function drawBeliefs(state, title) {
  fill(byId("beliefs")).hidden = !state.table;
  byId("legend").hidden = true;
  if (!state.table) return;
  const { columns, rows, notes = [], legend = [] } = state.table;
  const header = ["Hypothesis", ...columns].map((title) => element("th", { scope: "col" }, title));
  const body = rows.map(([label, strength, ...cells]) => {
    const bar = element("span", { class: "bar" });
    bar.style.width = `${100 * strength}%`;
    const name = element("th", { scope: "row" }, element("bdi", {}, label), bar);
    return element("tr", {}, name, cells.map((text) => element("td", {}, text)));
  });
  const table = element(
    "table",
    { "aria-label": "Each reasoner’s belief in the leading hypotheses" },
    element("thead", {}, element("tr", {}, header)),
    element("tbody", {}, body),
  );
  fill(
    byId("beliefs"),
    element("h2", { id: "beliefs-heading" }, state.step ? `${state.step}. ${title}` : title),
    element("div", { class: "scroller" }, table),
    notes.map((note) => paragraph(note, "quiet notes")),
  );
  fill(byId("legend-text"), legend.map((sentence) => paragraph(sentence, "quiet")));
  byId("legend").hidden = !legend.length;
}

function drawTrail() {
  function item({ question, said }, change) {
    const text = [element("bdi", { class: "quiet" }, question), " ", element("strong", {}, element("bdi", {}, said))];
    return element("li", {}, element("span", {}, text), change);
  }
  const given = (about.given ?? []).map((step) => item(step));
  const taken = trail.map((step, index) => {
    const change = button("Change", () => go(trail.slice(0, index)), "plain");
    change.setAttribute("aria-label", `Change: ${step.question}`);
    return item(step, change);
  });
  byId("trail").hidden = !given.length && !taken.length;
  fill(byId("trail"), element("h2", { id: "trail-heading" }, "Answers and steps"), element("ol", {}, given, taken));
}

/** Draws the state that the trail has come to, and returns it. Off the worked paths there is none. */
function draw() {
  const state = stateNumber() === null ? null : unpack(states[stateNumber()]);
  const lastWorked = state ?? unpack(states[stateNumber(trail.slice(0, -1))]);
  const [tone, title, ...content] = state ? CARDS[state.prompt.kind](state) : offThePathsCard(lastWorked);
  drawCard(tone, paragraph(trail.at(-1)?.choice.remark, "notice"), title, doubtNotice(state?.doubt), content);
  drawBeliefs(lastWorked, beliefsTitle(state));
  drawTrail();
  fill(byId("summary"), copyable(summary(state), "Copy the summary"));
  fill(byId("command"), commandBox());
  byId("share").open = !state || state.prompt.kind === "verdict";
  byId("onward").hidden = !state;
  byId("back").disabled = !trail.length;
  byId("restart").disabled = !trail.length;
  return state;
}

byId("back").addEventListener("click", () => go(trail.slice(0, -1)));
byId("restart").addEventListener("click", () => go([]));
fill(byId("description"), withLinks(about.description ?? []));
draw();
byId("needs-scripts").hidden = true;
byId("main").hidden = false;
