// The book's own widgets. They have a worker to themselves, so the reader's code cannot hold them up.
import { button } from "./dom.js";
import { watchLinks } from "./links.js";
import { Python, downloadSize, metered } from "./python.js";
import { Slot } from "./widget.js";

let slots = [];
export const python = new Python((error) => slots.forEach((slot) => slot.lose(error)));

const owner = {
  deliver: (id, content, buffers) => python.call("widgets.deliver", [id, content], buffers),
  retry: (slot) => (slot ? start(slot) : startAll()),
  restart() {
    python.stop(new Error("Python was restarted"));
    setTimeout(startAll); // once the calls that were waiting have been told
  },
};

async function start(slot) {
  const { link = null } = slot;
  slot.link = null; // so that Retry gets past a link that makes the widget fail
  slot.root.onclick = null;
  slot.stop();
  slot.say("preview", "Starting Python…");
  try {
    slot.show(await python.call("widgets.create", [slot.root.dataset.code, link]));
  } catch (error) {
    slot.lose(error);
  }
}

const startAll = () => Promise.all(slots.filter((slot) => !slot.isLive).map(start));

function waitForTap(slot) {
  const offer = button(`Make it interactive (${downloadSize})`, () => {});
  slot.say("preview", offer);
  // A tap anywhere on the widget will do, as long as the size is on the screen.
  slot.root.onclick = () => {
    if (offer.getBoundingClientRect().bottom > 0) startAll();
    else offer.scrollIntoView({ block: "center" });
  };
}

/** Starts Python while the page is still being parsed. Each widget reports a failure itself. */
export function prepareWidgets() {
  if (!metered()) python.call("widgets.prepare").catch(() => {});
}

/** Resolves once each widget is live, has failed, or is waiting for its tap. */
export async function startWidgets(roots) {
  slots = roots.map((root) => new Slot(root, owner));
  let hasStarted = false;
  watchLinks(slots, (slot, link) => {
    slot.link = link;
    if (hasStarted && !slot.root.onclick) start(slot); // or else it is still waiting for its tap
  });
  hasStarted = true;
  if (metered()) slots.forEach(waitForTap);
  else await startAll();
}
