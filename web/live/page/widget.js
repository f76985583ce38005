// One widget, shown by the same view.js that Jupyter uses.
import view from "../../../lib/lenetbook/widgets/view.js";
import { button, element } from "./dom.js";
import { address } from "./links.js";

const PATIENCE_MS = 15000; // before offering to restart a Python that does not answer

/** As much of a Jupyter widget model as view.js uses. `deliver` resolves to Python's comm messages. */
function createModel(html, deliver, clean) {
  const listeners = new Map();
  const emit = (event, value) => listeners.get(event)?.(value);
  const state = { html: clean(html) };
  return {
    get: (name) => state[name],
    on: (event, listener) => listeners.set(event, listener),
    off: (event) => listeners.delete(event),
    async send(content, _callbacks, buffers) {
      for (const message of await deliver(content, buffers)) {
        if (message.method == "custom") emit("msg:custom", message.content);
        if (message.state?.html === undefined) continue;
        state.html = clean(message.state.html);
        emit("change:html");
      }
    },
  };
}

export class Slot {
  /** `owner` has deliver(id, content, buffers), retry() and restart(), and clean(html) if the HTML is a reader's. */
  constructor(root, owner) {
    Object.assign(this, { root, owner });
    if (!root.firstChild) {
      root.append(element("fieldset", { className: "live-view", role: "presentation" }));
      root.append(element("p", { className: "live-notice", role: "status" }));
    }
    [this.frame, this.notice] = root.children;
    root.addEventListener("widget-error", (event) => {
      event.preventDefault();
      this.say("failed", `This widget failed (${event.detail}). `, button("Retry", () => owner.retry(this)));
    });
  }

  get isLive() {
    return Boolean(this.removeView);
  }

  say(state, ...parts) {
    if (this.root.dataset.state != state) this.root.dataset.state = state;
    if (parts.length || this.notice.firstChild) this.notice.replaceChildren(...parts);
  }

  show({ id, html }) {
    const el = element("div");
    const deliver = (content, buffers) => this.#deliver(id, content, buffers);
    const model = createModel(html, deliver, this.owner.clean ?? String), name = this.root.dataset.address;
    this.removeView?.();
    this.removeView = view.render({ model, el, address: name && address(name) });
    this.frame.replaceChildren(el);
    this.frame.disabled = false;
    this.say("live");
  }

  async #deliver(id, content, buffers) {
    const offer = () => this.say("failed", "Python is not answering. ", button("Restart", this.owner.restart));
    const timer = setTimeout(offer, PATIENCE_MS);
    try {
      const messages = await this.owner.deliver(id, content, buffers);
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
    this.say("failed", `This widget could not run (${error.message}). `, button("Retry", () => this.owner.retry()));
  }
}
