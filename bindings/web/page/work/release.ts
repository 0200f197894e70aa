/**
 * Frees a slice at once, by sending it nowhere. Chrome's collector lets over 100 MB of slices pile
 * up, and more if they are detached with `ArrayBuffer.transfer`. Measure a change in each browser.
 */

const closedPort = new MessageChannel().port1;
closedPort.close();

export function release({ buffer }: Uint8Array): void {
  closedPort.postMessage(null, [buffer]);
  if (buffer.byteLength > 0) {
    // Chrome takes nothing through a closed port. Firefox would queue what goes through this one.
    const { port1, port2 } = new MessageChannel();
    port1.postMessage(null, [buffer]);
    port2.close();
    port1.close();
  }
}
