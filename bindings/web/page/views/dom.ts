/** Makes elements. Every string becomes text, with its invisible characters spelt out. */
import { visible } from "../text.js";

export type Content = Node | string;

export function byId(id: string): HTMLElement;
export function byId<Type extends HTMLElement>(id: string, type: new () => Type): Type;
export function byId(id: string, type: new () => HTMLElement = HTMLElement): HTMLElement {
  const found = document.getElementById(id);
  if (!(found instanceof type)) {
    throw new Error(`the page has no such element as #${id}`);
  }
  return found;
}

/** Replaces all that is in `parent`. */
export function fill<Parent extends Element>(parent: Parent, ...contents: Content[]): Parent {
  parent.replaceChildren(...contents.map((it) => (typeof it === "string" ? visible(it) : it)));
  return parent;
}

export function element<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  className: string,
  ...contents: Content[]
): HTMLElementTagNameMap[Tag] {
  const made = document.createElement(tag);
  if (className !== "") {
    made.className = className;
  }
  return fill(made, ...contents);
}

/** `about` tells a screen reader which of several like buttons this is. */
export function button(label: string, about: string, onClick: () => void): HTMLButtonElement {
  const made = element("button", "small", label, element("span", "unseen", ` ${about}`));
  made.addEventListener("click", onClick);
  return made;
}

export function onClick(id: string, act: () => void): void {
  byId(id).addEventListener("click", act);
}

/** Says something to a screen reader, without moving the focus. */
export function announce(text: string): void {
  fill(byId("announcement"), text);
}
