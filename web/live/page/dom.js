// Small pieces that widgets and exercises share.

export function element(tag, properties = {}, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children);
  return node;
}

export const button = (label, onclick) => element("button", { type: "button", onclick }, label);

/** The elements that match, once the whole page has been parsed. */
export async function findAll(selector) {
  if (document.readyState == "loading") {
    await new Promise((resolve) => document.addEventListener("readystatechange", resolve, { once: true }));
  }
  return [...document.querySelectorAll(selector)];
}
