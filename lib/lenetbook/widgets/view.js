// The front end of every widget: show the HTML that Python drew, and report what the reader does.
import { bytes, decode } from "./view-files.js";
import { watchPointer } from "./view-pointer.js";
import { copy, isPresented, make, present } from "./view-tools.js";

const typing = new WeakSet(); // boxes whose text Python has not been sent yet

// Change `old` into `fresh` in place, so that focus, a drag in progress and transitions survive.
function patch(old, fresh, settled) {
  if (old.isEqualNode(fresh)) return;
  // A new `data-anew` asks for a new element, whose animation starts again.
  if (old.nodeName !== fresh.nodeName || old.dataset?.anew !== fresh.dataset?.anew) return old.replaceWith(fresh);
  if (old.nodeType !== Node.ELEMENT_NODE) return void (old.data = fresh.data);
  if (!settled && old.classList.contains("lw-wet")) return; // the pen is ahead of Python
  for (const name of old.getAttributeNames()) if (!fresh.hasAttribute(name)) old.removeAttribute(name);
  for (const name of fresh.getAttributeNames()) {
    const value = fresh.getAttribute(name);
    if (old.getAttribute(name) !== value) old.setAttribute(name, value);
  }
  const news = [...fresh.childNodes], olds = [...old.childNodes].filter((child) => !child.classList?.contains("lw-copied"));
  news.forEach((child, i) => (i < olds.length ? patch(olds[i], child, settled) : old.append(child)));
  olds.slice(news.length).forEach((child) => child.remove());
}

// Once a field has been used, it no longer follows its attributes.
function restore(field) {
  if (field.options) field.selectedIndex = Math.max(0, [...field.options].findIndex((option) => option.defaultSelected));
  else if (field.type == "checkbox") field.checked = field.defaultChecked;
  else if (field.value !== field.defaultValue && !typing.has(field)) field.value = field.defaultValue;
}

// A page that can open links passes `address`, which makes a whole one from a widget's part.
function render({ model, el, address }) {
  const queue = [], stage = make("div", { className: "lw-stage", innerHTML: model.get("html") });
  let busy = null, shown = true, timer, visible = true, narrow, moved = 0;
  el.replaceChildren(stage);

  function show() {
    shown = true;
    const { content } = make("template", { innerHTML: model.get("html") }), settled = !queue.length && !isDragging();
    patch(stage.firstChild, content.firstChild, settled);
    if (settled) stage.querySelectorAll("select, input:not([type=file], .lw-copied > *)").forEach(restore);
  }

  // One event is in flight at a time. A control's newest value replaces its waiting one, and anything a hover.
  function send(event) {
    if (queue.at(-1)?.hover) queue.pop();
    const waiting = queue.at(-1), isNewer = !event.hover && !event.begins && (event.value ?? null) !== null;
    if (isNewer && waiting?.name === event.name) Object.assign(waiting, { value: event.value, buffers: event.buffers });
    else queue.push(event);
    if (!event.hover) stage.querySelector(".lw-copied")?.remove();
    next();
  }

  function next() {
    clearTimeout(timer);
    if (busy) return;
    const player = stage.querySelector("[data-tick]");
    if (queue.length) {
      busy = queue.shift();
      shown = false;
      const { buffers = [], reply, ...event } = busy;
      if (!event.hover) moved = performance.now();
      model.send({ name: "", value: null, narrow, ...event }, undefined, buffers);
    } else if (player && visible) {
      const tick = () => requestAnimationFrame(() => busy || send({ name: "tick" }));
      timer = setTimeout(tick, moved + +player.dataset.tick - performance.now());
    }
  }

  function answered(answer) {
    if (!busy) return; // meant for another view of this widget
    const { error } = answer;
    if (!error) busy.reply?.(answer);
    busy = null;
    el.querySelector(".lw-error")?.remove();
    if (error) queue.length = 0;
    if (!shown) show(); // the picture is the same, but a control may hold a value that Python refused
    if (!error) return next();
    if (isPresented(stage)) present(stage);
    if (!el.dispatchEvent(new CustomEvent("widget-error", { detail: error, bubbles: true, cancelable: true }))) return;
    const textContent = `This widget failed (${error}). Try another setting, or run its cell again.`;
    el.append(make("p", { className: "lw-error", role: "alert", textContent }));
  }

  const on = (type, selector, handle) =>
    stage.addEventListener(type, (event) => {
      const control = event.target.closest(selector);
      if (control) handle(control, event);
    });
  const use = (control, value, buffers) => send({ name: control.dataset.name, value: value ?? null, buffers });
  const sendNumber = (control) => use(control, control.value && +control.value); // "" if empty

  on("input", "[data-kind=range]", sendNumber);
  on("input", "[data-kind=number], [data-kind=text]", (box) => typing.add(box));
  on("focusout", "input", (box) => typing.delete(box));
  on("change", "[data-kind=number], [data-kind=text], [data-kind=menu]", (control) => {
    typing.delete(control);
    if (control.type == "text") use(control, control.value);
    else sendNumber(control);
  });
  on("change", "[data-kind=toggle]", (box) => use(box, box.checked));
  on("click", "[data-kind=choice]", sendNumber);
  on("click", "[data-kind=button], [data-kind=action]", (button) => use(button));
  on("click", "[data-tool=copy]", () => copy(stage, new Promise((reply) => send({ copy: true, reply })), address));
  on("click", "[data-tool=present]", () => present(stage));
  on("change", "[data-kind=upload]", async (input) => {
    const [file] = input.files, { largest } = input.dataset;
    if (file) use(input, ...(await (largest ? bytes(file, +largest) : decode(file))));
    input.value = "";
  });
  on("keydown", "[data-kind], [data-tool]", (control, event) => {
    const { kind } = control.dataset, isPress = [" ", "Enter"].includes(event.key) && !event.shiftKey;
    const arrows = kind === "pick" ? [...control.parentNode.querySelectorAll("[data-key]")] : [];
    const button = isPress && kind === "action" ? control : arrows.find((arrow) => arrow.dataset.key === event.key);
    if (button || isPress) event.stopPropagation(); // or it would also turn the page, or the slide
    if (!button) return;
    event.preventDefault();
    if (!(event.repeat && queue.length)) use(button);
  });
  const isDragging = watchPointer(stage, send, () => busy || show());

  const watcher = new IntersectionObserver((entries) => {
    visible = entries.at(-1).isIntersecting; // an animation rests while it is off the screen
    next();
  });
  watcher.observe(stage);
  // view.css decides what is narrow. The first picture has both layouts, so only a change needs another.
  const measure = new ResizeObserver(([{ target, contentRect }]) => {
    if (!contentRect.width) return;
    const was = narrow;
    narrow = getComputedStyle(target.firstChild).getPropertyValue("--narrow").trim() == "yes";
    if (was === !narrow) send({ hover: true });
  });
  measure.observe(stage.firstChild);
  model.on("change:html", show);
  model.on("msg:custom", answered);
  next();
  return () => {
    visible = false;
    clearTimeout(timer);
    watcher.disconnect();
    measure.disconnect();
    model.off("change:html", show);
    model.off("msg:custom", answered);
  };
}

export default { render };
