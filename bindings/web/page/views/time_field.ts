/** A date and an optional time of day, both in UTC whatever the computer's zone is. */
import { byId } from "./dom.js";

export class TimeField {
  private readonly date: HTMLInputElement;
  private readonly time: HTMLInputElement;

  constructor(id: string) {
    this.date = byId(`${id}-date`, HTMLInputElement);
    this.time = byId(`${id}-time`, HTMLInputElement);
  }

  /** A half-typed field has an empty value, which must not be taken for "no limit". */
  get isUnfinished(): boolean {
    const lacksDate = this.date.value === "" && this.time.value !== "";
    return lacksDate || this.date.validity.badInput || this.time.validity.badInput;
  }

  /** RFC 3339, or empty. */
  get value(): string {
    const time = this.time.value || "00:00";
    const seconds = time.length === "00:00".length ? ":00" : "";
    return this.date.value && `${this.date.value}T${time}${seconds}Z`;
  }

  set value(time: string) {
    this.date.value = time.slice(0, "2026-01-01".length);
    const ofDay = time.slice("2026-01-01T".length).replace(/(:00)?(\.000)?Z$/, "");
    this.time.value = ofDay === "00:00" ? "" : ofDay;
  }
}
