/** @param {Host} host */
(host) => {
  /** @typedef {{ id: number, due: number, delay: number, repeats: boolean, run: () => void }} Timer */

  /** @type {Timer[]} in the order in which they are due */
  const queue = [];
  /** @type {Map<unknown, Timer>} */
  const active = new Map();
  let timerCount = 0;

  const announce = () => host.wakeAt(queue.length > 0 ? queue[0].due : Infinity);

  /** The index of the first timer that is due after the given time. @param {number} time */
  function after(time) {
    let [low, high] = [0, queue.length];
    while (low < high) {
      const middle = (low + high) >> 1;
      if (queue[middle].due <= time) low = middle + 1;
      else high = middle;
    }
    return low;
  }

  /** @param {Timer} timer */
  function schedule(timer) {
    timer.due = host.now() + timer.delay;
    queue.splice(after(timer.due), 0, timer);
    active.set(timer.id, timer);
    announce();
  }

  /** @param {boolean} repeats */
  const starter =
    (repeats) =>
    /** @param {unknown} callback @param {unknown} delay @param {unknown[]} args */
    (callback, delay, ...args) => {
      if (typeof callback !== "function") throw new TypeError("a timer needs a function");
      const id = ++timerCount;
      schedule({ id, due: 0, delay: Math.max(Number(delay) | 0, 0), repeats, run: () => callback(...args) });
      return id;
    };

  /** @param {unknown} id */
  function clear(id) {
    const timer = active.get(id);
    if (timer === undefined) return;
    active.delete(id);
    queue.splice(queue.lastIndexOf(timer, after(timer.due) - 1), 1);
    announce();
  }

  return {
    runNext() {
      const timer = queue.shift();
      if (timer === undefined) return;
      if (timer.repeats) schedule(timer);
      else active.delete(timer.id);
      announce();
      timer.run();
    },
    globals: {
      setTimeout: starter(false),
      setInterval: starter(true),
      clearTimeout: clear,
      clearInterval: clear,
      /** @param {unknown} callback */
      queueMicrotask(callback) {
        if (typeof callback !== "function") throw new TypeError("queueMicrotask needs a function");
        Promise.resolve().then(() => void callback());
      },
      performance: { now: () => host.now(), timeOrigin: Date.now() - host.now() },
    },
  };
};
