/** @typedef {{id: number, label: string, secondsLeft: number}} ListedTimer */

/** @template {keyof HTMLElementTagNameMap} Tag @param {Tag} tag @param {ParentNode} [parent] */
const find = (tag, parent = document) => /** @type {HTMLElementTagNameMap[Tag]} */ (parent.querySelector(tag));

const form = find("form");
const [label, minutes] = form.querySelectorAll("input");
const [problem, empty] = document.querySelectorAll("p");
/** Rows are kept between refreshes, so that the focus stays where it is. @type {Map<number, HTMLLIElement>} */
const rows = new Map();

/** @param {number} seconds */
function clock(seconds) {
  if (seconds === 0) return "Up";
  const [hours, rest] = [Math.floor(seconds / 3600), new Date(seconds * 1000).toISOString().slice(14, 19)];
  return hours > 0 ? `${hours}:${rest}` : rest;
}

/** @param {ListedTimer} timer */
function newRow({ id, label }) {
  const row = /** @type {HTMLLIElement} */ (find("li", find("template").content).cloneNode(true));
  find("span", row).textContent = label;
  find("button", row).ariaLabel = `Remove ${label}`;
  find("button", row).onclick = () => change("cancel_timer", { id });
  rows.set(id, row);
  return row;
}

async function refresh() {
  const { timers } = /** @type {{timers: ListedTimer[]}} */ (await pluginBridge.invoke("list_timers"));
  for (const [id, row] of rows) {
    if (timers.some((timer) => timer.id === id)) continue;
    row.remove();
    rows.delete(id);
  }
  const list = find("ul");
  for (const [place, timer] of timers.entries()) {
    const row = rows.get(timer.id) ?? list.insertBefore(newRow(timer), list.children[place] ?? null);
    find("time", row).textContent = clock(timer.secondsLeft);
  }
  empty.hidden = timers.length > 0;
}

/** @param {string} channel @param {object} payload */
async function change(channel, payload) {
  try {
    await pluginBridge.invoke(channel, payload);
    problem.textContent = "";
    await refresh();
  } catch (error) {
    problem.textContent = error instanceof Error ? error.message : String(error);
  }
}

/** @param {Appearance} appearance */
function follow({ base }) {
  document.documentElement.style.colorScheme = base === "system" ? "light dark" : base;
}

form.addEventListener("submit", async (event) => {
  event.preventDefault();
  await change("start_timer", { label: label.value, minutes: minutes.valueAsNumber });
  if (!problem.textContent) label.value = "";
});

pluginBridge.on("appearance:changed", follow);
pluginBridge.invoke("app.getAppearance").then((appearance) => follow(/** @type {Appearance} */ (appearance)));
pluginBridge.invoke("plugin.getSettings").then((settings) => {
  minutes.value ||= String(/** @type {{minutes: number}} */ (settings).minutes);
});
// A plugin cannot push to its panel, and an agent may start a timer at any time.
refresh();
setInterval(refresh, 1000);
