// Brings each widget's still picture to life, with the same view.js that Jupyter uses.
import view from "../../../lib/lenetbook/widgets/view.js";
import { button, element, findAll } from "./dom.js";
import { Python, downloadSize, metered, served } from "./python.js";

const PATIENCE_MS = 15000; // before offering to restart a Python that does not answer

let slots = [];
const python = new Python((error) => slots.forEach((slot) => slot.lose(error)));

/** As much of a Jupyter widget model as view.js uses. `deliver` resolves to Python's comm messages. */
function createModel(state, deliver) {
  const listeners = new Map();
  const emit = (event, value) => listeners.get(event)?.(value);
  return {
    get: (name) => state[name],
    on: (event, listener) => listeners.set(event, listener),
    off: (event) => listeners.delete(event),
    async send(content, _callbacks, buffers) {
      for (const message of await deliver(content, buffers)) {
        if (message.method == "custom") emit("msg:custom", message.content);
        Object.assign(state, message.state);
        for (const name in message.state) emit(`change:${name}`);
      }
    },
  };
}

class Slot {
  constructor(root) {
    this.root = root;
    this.frame = root.querySelector(".live-view");
    this.notice = root.querySelector(".live-notice");
    root.addEventListener("widget-error", (event) => {
      event.preventDefault();
      this.say("failed", `This widget failed (${event.detail}). `, button("Retry", () => this.start()));
    });
  }

  say(state, ...parts) {
    if (this.root.dataset.state != state) this.root.dataset.state = state;
    if (parts.length || this.notice.firstChild) this.notice.replaceChildren(...parts);
  }

  waitForTap() {
    const start = button(`Make it interactive (${downloadSize})`);
    this.say("preview", start);
    // A tap anywhere on the widget will do, as long as the size is on the screen.
    this.root.onclick = () => {
      if (start.getBoundingClientRect().bottom > 0) startAll();
      else start.scrollIntoView({ block: "center" });
    };
  }

  async start() {
    this.root.onclick = null;
    this.stop();
    this.say("preview", "Starting Python…");
    try {
      const { id, state } = await python.call("widgets.create", [this.root.dataset.code]);
      const el = element("div");
      const model = createModel(state, (content, buffers) => this.deliver(id, content, buffers));
      this.removeView = view.render({ model, el });
      this.frame.replaceChildren(el);
      this.frame.disabled = false;
      this.say("live");
    } catch (error) {
      this.lose(error);
    }
  }

  async deliver(id, content, buffers) {
    const offer = () => this.say("failed", "Python is not answering. ", button("Restart", restart));
    const timer = setTimeout(offer, PATIENCE_MS);
    try {
      const messages = await python.call("widgets.deliver", [id, content], buffers);
      this.say("live");
      return messages;
    } catch (error) {
      this.lose(error);
      return [];
    } finally {
      clearTimeout(timer);
    }
  }

  /** Leaves the last picture showing. */
  stop() {
    this.removeView?.();
    this.removeView = null;
    this.frame.disabled = true;
  }

  lose(error) {
    this.stop();
    this.say("failed", `This widget could not run (${error.message}). `, button("Retry", startAll));
  }
}

function startAll() {
  for (const slot of slots) if (!slot.removeView) slot.start();
}

function restart() {
  python.stop(new Error("Python was restarted"));
  setTimeout(startAll); // once the calls that were waiting have been told
}

if (served) {
  const waiting = metered();
  if (!waiting) python.call("widgets.prepare").catch(() => {}); // each widget reports a failure itself
  findAll(".live-widget").then((roots) => {
    slots = roots.map((root) => new Slot(root));
    if (waiting) slots.forEach((slot) => slot.waitForTap());
    else startAll();
  });
}
