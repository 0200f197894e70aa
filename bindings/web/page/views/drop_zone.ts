/** A step that takes files, by a drop or from its pickers. */
import { droppedItems } from "../inputs/dropped.js";
import { chosenItems, type Item } from "../inputs/item.js";

export function acceptFiles(step: HTMLElement, take: (items: Promise<Item[]>) => void): void {
  step.addEventListener("dragover", (event) => {
    event.preventDefault();
    event.stopPropagation();
    step.classList.add("hovered");
  });
  step.addEventListener("dragleave", () => {
    step.classList.remove("hovered");
  });
  step.addEventListener("drop", ({ dataTransfer }) => {
    step.classList.remove("hovered");
    if (dataTransfer?.types.includes("Files")) {
      take(droppedItems(dataTransfer));
    }
  });
  for (const picker of step.querySelectorAll<HTMLInputElement>("input[type=file]")) {
    picker.previousElementSibling?.addEventListener("click", () => {
      picker.click();
    });
    picker.addEventListener("change", () => {
      take(Promise.resolve(chosenItems(picker.files ?? [])));
      picker.value = ""; // so that the same file can be chosen again
    });
  }
}

/** Left to itself, a browser would leave the page to show a file that is dropped beside a step. */
export function refuseStrayDrops(): void {
  document.addEventListener("dragover", (event) => {
    event.preventDefault();
    if (event.dataTransfer !== null) {
      event.dataTransfer.dropEffect = "none";
    }
  });
  document.addEventListener("drop", (event) => {
    event.preventDefault();
  });
}
