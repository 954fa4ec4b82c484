// What the build supplies.
declare const WORKER_SCRIPT: string;

declare module "compiled-engine" {
  // app/web/browser/entry.cpp
  export interface Compiled {
    _page_request(text: number): number;
    _page_marks(): number;
    _page_work(milliseconds: number): number;
    _free(pointer: number): void;
    stringToNewUTF8(text: string): number;
    UTF8ToString(pointer: number): string;
    HEAPF64: Float64Array;
  }
  export default function create(options: { wasmBinary: ArrayBuffer }): Promise<Compiled>;
}
