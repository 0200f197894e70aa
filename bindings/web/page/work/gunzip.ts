export function gunzip(packed: Blob): Response {
  return new Response(packed.stream().pipeThrough(new DecompressionStream("gzip")));
}
