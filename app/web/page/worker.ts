// Runs the engine. It computes in short slices, so that a request can come in between two.
import create, { type Compiled } from "compiled-engine";
import type { Beginning, Reply, Request } from "./protocol";

const slice = 3;
let compiled: Compiled | undefined;
let timer: ReturnType<typeof setTimeout> | undefined;
let queued = false;

// A timer of no length would still wait 4 ms.
const atOnce = new MessageChannel();
atOnce.port1.onmessage = () => {
  queued = false;
  workAfter(compiled?._page_work(slice) ?? -1);
};

function workAfter(milliseconds: number): void {
  clearTimeout(timer);
  if (milliseconds > 0) {
    timer = setTimeout(() => workAfter(0), milliseconds);
  } else if (milliseconds === 0 && !queued) {
    queued = true;
    atOnce.port2.postMessage(null);
  }
}

async function unpacked(base64: string): Promise<ArrayBuffer> {
  const packed = await fetch(`data:application/gzip;base64,${base64}`);
  return new Response(packed.body?.pipeThrough(new DecompressionStream("gzip"))).arrayBuffer();
}

async function answer({ engine, ...request }: Request & Partial<Beginning>): Promise<void> {
  compiled ??= await create({ wasmBinary: await unpacked(engine ?? "") });
  const text = compiled.stringToNewUTF8(JSON.stringify(request));
  const reply = JSON.parse(compiled.UTF8ToString(compiled._page_request(text))) as Reply;
  compiled._free(text);
  const first = compiled._page_marks() / Float64Array.BYTES_PER_ELEMENT;
  reply.marks = compiled.HEAPF64.slice(first, first + reply.count);
  reply.memory = compiled.HEAPF64.byteLength;
  postMessage(reply, { transfer: [reply.marks.buffer] });
  workAfter(0);
}

onmessage = (event: MessageEvent<Request>) => {
  answer(event.data).catch(reportError);
};
