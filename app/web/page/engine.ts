// The page's end of the worker. One request is under way at a time, and at most one a frame.
import type { Beginning, Command, Pairs, Reply, Screen } from "./protocol";

export interface Listener {
  beginning(): Beginning;
  screen(): Screen;
  // What has to come before any other command, for a new engine or else for the present one.
  firstCommands(fresh: boolean): Command[];
  received(reply: Reply): void;
  draw(reply: Reply): void;
  // Empty when there is nothing to wait for.
  waiting(text: string, stoppable: boolean): void;
  // What a new engine needs to be as the old one was, besides its link.
  unsaved(): Command[];
}

const patience = 500; // milliseconds

export class Engine {
  halted = false;

  private worker: Worker | undefined;
  private queue: Command[];
  private asked = false;
  private askedAt = 0;
  private slow: ReturnType<typeof setTimeout> | undefined;
  private stopping: ReturnType<typeof setTimeout> | undefined;
  private stale = false;
  private crashes = 0;
  // As the engine last told them.
  private link: Pairs = [];
  private step = 0;
  private task = "";

  constructor(
    private readonly listener: Listener,
    link: Pairs,
  ) {
    this.queue = [{ do: "open", link }];
    this.ask();
  }

  // With `replaces`, only the newest of a run of such commands is kept, as for a drag.
  send(command: Command, replaces?: (earlier: Command) => boolean): void {
    const last = this.queue.at(-1);
    if (last && replaces?.(last)) this.queue.pop();
    this.queue.push(command);
    this.halted = false;
    this.ask();
  }

  // The screen or the stored answers have changed.
  refresh(): void {
    this.stale = true;
    if (!this.halted) this.ask();
  }

  // A worker hears nothing in the middle of a calculation, so if it does not answer it is ended.
  stop(): void {
    this.send({ do: "stop" });
    this.stopping ??= setTimeout(() => {
      const replaceable = this.task !== "";
      this.end();
      // The run itself may be what took so long, and then it has to wait to be asked for.
      this.halted = !replaceable;
      if (replaceable)
        this.send({ do: "say", text: "Stopped. The run is as it was before.", error: false });
      else
        this.listener.waiting(
          "Stopped in the middle of a long calculation. Any control takes the run up again.",
          false,
        );
    }, patience);
  }

  private end(): void {
    this.worker?.terminate();
    clearTimeout(this.slow);
    clearTimeout(this.stopping);
    this.worker = this.stopping = undefined;
    this.asked = false;
    this.task = "";
    this.queue = [{ do: "open", link: this.link, step: this.step }, ...this.listener.unsaved()];
    this.listener.waiting("", false);
  }

  private crashed(cause: string): void {
    if (++this.crashes > 1) [this.link, this.step] = [[], 0];
    this.end();
    if (this.crashes <= 2) {
      this.send({
        do: "say",
        text: `The engine failed, perhaps for lack of memory, and was started again (${cause}).`,
        error: true,
      });
      return;
    }
    this.halted = true;
    this.listener.waiting(
      `The engine cannot run in this browser (${cause}). It needs one from 2023 or later.`,
      false,
    );
  }

  private started(): Worker {
    const worker = new Worker(
      URL.createObjectURL(new Blob([WORKER_SCRIPT], { type: "text/javascript" })),
    );
    worker.onerror = (event) => this.crashed(event.message);
    worker.onmessage = (event: MessageEvent<Reply>) => this.take(event.data, worker);
    return worker;
  }

  private ask(): void {
    if (this.asked) return;
    const fresh = !this.worker;
    const now = performance.now();
    const commands = [...this.listener.firstCommands(fresh), ...this.queue.splice(0)];
    this.worker ??= this.started();
    this.worker.postMessage({
      ...(fresh && this.listener.beginning()),
      commands,
      screen: this.listener.screen(),
      elapsed: now - this.askedAt,
    });
    [this.asked, this.askedAt, this.stale] = [true, now, false];
    if (fresh) this.listener.waiting("", false);
    this.slow = setTimeout(
      () => this.listener.waiting(`${this.task || "Computing"}…`, true),
      fresh ? 6 * patience : patience,
    );
  }

  private take(reply: Reply, worker: Worker): void {
    clearTimeout(this.slow);
    this.listener.waiting("", false);
    if (!this.queue.some((command) => command.do === "stop")) {
      clearTimeout(this.stopping);
      this.stopping = undefined;
    }
    this.task = reply.task;
    if (reply.link) this.link = reply.link.pairs;
    if (reply.plots) this.step = reply.plots.step;
    if (!reply.awake) this.crashes = 0;
    this.listener.received(reply);
    requestAnimationFrame(() => {
      if (worker !== this.worker) return;
      this.asked = false;
      // The engine gets to work while this frame is drawn.
      if (reply.awake || this.stale || this.queue.length > 0) this.ask();
      this.listener.draw(reply);
    });
  }
}
