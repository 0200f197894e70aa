/** Connects the page's controls. */
import { embeddedVerifier } from "./embedded.js";
import { Steps } from "./steps.js";
import { byId, onClick } from "./views/dom.js";
import { acceptFiles, refuseStrayDrops } from "./views/drop_zone.js";

const steps = new Steps(embeddedVerifier());

function takeTypedSigner(): void {
  const field = byId("signer", HTMLInputElement);
  if (field.value !== "") {
    steps.addSigner(field.value);
    field.value = "";
  }
}

refuseStrayDrops();
acceptFiles(byId("evidence-step"), steps.addEvidence.bind(steps));
acceptFiles(byId("trust-step"), steps.addTrusted.bind(steps));
onClick("check", () => {
  takeTypedSigner();
  steps.check();
});
onClick("start-again", steps.startAgain.bind(steps));
onClick("leave-example", steps.startAgain.bind(steps));
onClick("example-passes", steps.tryExample.bind(steps, "2026-05-14T00:00:00Z"));
onClick("example-fails", steps.tryExample.bind(steps, "2026-05-18T00:00:00Z"));
byId("signer-form").addEventListener("submit", (event) => {
  event.preventDefault();
  takeTypedSigner();
});

byId("cannot-run").hidden = "WebAssembly" in window && "DecompressionStream" in window;
