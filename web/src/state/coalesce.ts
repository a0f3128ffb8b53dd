const burstMs = 30;

/** Runs `load` one at a time: any number of requests before or during a run lead to one more run. */
export function coalesce(load: () => Promise<void>, pauseMs = burstMs): () => void {
  let running = false;
  let wanted = false;
  return async () => {
    wanted = true;
    if (running) return;
    running = true;
    try {
      while (wanted) {
        wanted = false;
        await load();
        await new Promise((resolve) => setTimeout(resolve, pauseMs));
      }
    } finally {
      running = false;
    }
  };
}
