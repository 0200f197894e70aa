/** A row of tabs, worked by clicks or by the arrow keys. */
import { byId } from "./dom.js";

export class Tabs {
  private readonly tabs: HTMLElement[];

  constructor(list: HTMLElement, onChosen: (id: string) => void) {
    this.tabs = Array.from(list.querySelectorAll("[role=tab]"));
    for (const tab of this.tabs) {
      tab.addEventListener("click", () => {
        this.select(tab.id);
        onChosen(tab.id);
      });
      tab.addEventListener("keydown", ({ key }) => {
        const shown = this.tabs.filter(({ hidden }) => !hidden);
        const step = { ArrowLeft: -1, ArrowRight: 1 }[key];
        const next = step && shown.at((shown.indexOf(tab) + step) % shown.length);
        if (next) {
          next.focus();
          next.click();
        }
      });
    }
  }

  select(id: string): void {
    for (const tab of this.tabs) {
      const isSelected = tab.id === id;
      tab.setAttribute("aria-selected", String(isSelected));
      tab.tabIndex = isSelected ? 0 : -1;
      byId(tab.getAttribute("aria-controls") ?? "").hidden = !isSelected;
    }
  }
}
