"use strict";
// What every page shares.

const one = (selector, within = document) => within.querySelector(selector);
const all = (selector, within = document) => [...within.querySelectorAll(selector)];

// Strings among `children` stay text.
function make(tag, properties = {}, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

// The text that WebPage::store has kept under a number.
function unpack(number) {
  const {content, dataset} = one("#stored-" + number);
  if (dataset.same) return unpack(dataset.same);
  const packed = atob(content.textContent);
  const bytes = new Uint8Array(packed.length);
  for (let i = 0; i < bytes.length; ++i) bytes[i] = packed.charCodeAt(i);
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"))).text();
}

// Calls the action of a key, unless the key is meant for a field or for the browser.
function bindKeys(actions) {
  addEventListener("keydown", event => {
    const taken = event.target.matches("input, select") || one("dialog[open]");
    if (!actions[event.key] || taken || event.ctrlKey || event.altKey || event.metaKey) return;
    event.preventDefault();
    actions[event.key]();
  });
}

one("#theme").onclick = () => {
  const {style} = document.documentElement;
  const dark = style.colorScheme ? style.colorScheme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  style.colorScheme = dark ? "light" : "dark";
};
