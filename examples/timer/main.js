/** @typedef {{id: number, label: string, due: number, rung: boolean}} Timer */

const maxTimers = 50;
const maxMinutes = 7 * 24 * 60;
const maxLabelLength = 100;
// A timeout does not count the time that the machine sleeps, so the clock is read at least this often.
const longestWait = 30_000;

/** @type {Timer[]} */
let timers = [];
let lastId = 0;
let alarmOn = false;
/** @type {ReturnType<typeof setTimeout> | undefined} */
let alarm;

/** Settings take any key, which makes them a small store that outlasts a restart. */
async function save() {
  setAlarm();
  await pi.plugin.setSettings({ timers, lastId });
}

function setAlarm() {
  clearTimeout(alarm);
  const waits = timers.filter(({ rung }) => !rung).map(({ due }) => due - Date.now());
  if (alarmOn && waits.length > 0) alarm = setTimeout(ring, Math.min(longestWait, ...waits));
}

async function ring() {
  const up = timers.filter(({ rung, due }) => !rung && due <= Date.now());
  if (up.length === 0) return setAlarm();
  for (const timer of up) timer.rung = true;
  await save();
  await pi.ui.notify({ title: "Time is up", body: up.map(({ label }) => label).join(", ") });
}

/** @param {Timer} timer */
const describe = ({ id, label, due }) => ({
  id,
  label,
  due: new Date(due).toISOString(),
  secondsLeft: Math.max(0, Math.ceil((due - Date.now()) / 1000)),
});

/** @param {Record<string, unknown>} args */
async function start(args) {
  const minutes = args.minutes ?? (await pi.plugin.getSettings()).minutes;
  if (typeof minutes !== "number" || !(minutes > 0 && minutes <= maxMinutes)) {
    throw new Error(`minutes must be a number above 0 and at most ${maxMinutes}.`);
  }
  if (timers.length === maxTimers) {
    const oldest = timers.findIndex(({ rung }) => rung);
    if (oldest < 0) throw new Error(`${maxTimers} timers are running. Cancel one first.`);
    timers.splice(oldest, 1);
  }
  const label = String(args.label || `${minutes} min`).slice(0, maxLabelLength);
  const timer = { id: ++lastId, label, due: Date.now() + Math.round(minutes * 60_000), rung: false };
  timers = [...timers, timer].sort((a, b) => a.due - b.due);
  await save();
  return describe(timer);
}

const list = () => ({ timers: timers.map(describe) });

/** @param {Record<string, unknown>} args */
async function cancel({ id }) {
  if (!timers.some((timer) => timer.id === id)) throw new Error(`There is no timer ${id}.`);
  timers = timers.filter((timer) => timer.id !== id);
  await save();
  return list();
}

/** @type {AgentTool[]} */
const tools = [
  {
    name: "start_timer",
    description: "Starts a timer that notifies the user when it is up. It does not wake the agent.",
    risk: "low",
    schema: {
      type: "object",
      properties: {
        minutes: {
          type: "number",
          description: "How long it runs, up to a week. By default, the user's usual length.",
        },
        label: { type: "string", description: "What to remind the user of." },
      },
    },
    execute: start,
  },
  {
    name: "list_timers",
    description: "Lists the timers, with the seconds that each has left.",
    risk: "low",
    execute: list,
  },
  {
    name: "cancel_timer",
    description: "Removes a timer, so that it does not ring.",
    risk: "medium",
    schema: { type: "object", properties: { id: { type: "integer" } }, required: ["id"] },
    execute: cancel,
  },
];

/** @param {boolean} on */
function switchAlarm(on) {
  alarmOn = on;
  setAlarm();
}

export async function onLoad() {
  const saved = /** @type {{timers?: Timer[], lastId?: number}} */ (await pi.plugin.getSettings());
  timers = saved.timers ?? [];
  lastId = saved.lastId ?? 0;
  pi.services.register({ id: "alarm", start: () => switchAlarm(true), stop: () => switchAlarm(false) });
  for (const tool of tools) await pi.agent.registerTool(tool);
  await pi.commands.register({ id: "open", title: "Timer: Show timers", run: () => pi.ui.openPanel() });
  await pi.commands.register({
    id: "start",
    title: "Timer: Start a timer",
    keywords: ["remind", "pomodoro"],
    run: async () => pi.ui.showToast(`Started a timer of ${(await start({})).label}.`),
  });
}

/** The panel uses the tools' names as its channels. @param {string} channel @param {Record<string, unknown>} payload */
export function onPanelInvoke(channel, payload) {
  const tool = tools.find(({ name }) => name === channel);
  if (!tool) throw new Error(`There is no channel ${channel}.`);
  return tool.execute(payload);
}
