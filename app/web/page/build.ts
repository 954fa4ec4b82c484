// Joins the page, its scripts and the engine into the one file build/web/index.html.
import { createHash } from "node:crypto";
import { mkdirSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { gzipSync } from "node:zlib";
import { buildSync, type BuildOptions } from "esbuild";

const root = "../../..";

function bundled(entry: string, options: BuildOptions = {}): string {
  const built = buildSync({
    ...options,
    entryPoints: [entry],
    bundle: true,
    minify: true,
    write: false,
    target: ["safari16.4", "firefox115", "chrome110"],
  });
  return built.outputFiles.map((file) => file.text).join("");
}

const worker = bundled("worker.ts", {
  alias: { "compiled-engine": `./${root}/build/browser/bin/engine.js` },
});
const script = bundled("main.ts", { define: { WORKER_SCRIPT: JSON.stringify(worker) } });
const engine = gzipSync(readFileSync(`${root}/build/browser/bin/engine.wasm`), { level: 9 });
const parts: Record<string, string> = {
  icon: readFileSync(`${root}/resources/pinnscope.svg`).toString("base64"),
  hash: createHash("sha256").update(script).digest("base64"),
  style: `<style>${bundled("style.css")}</style>`,
  scripts:
    `<script id="content" type="application/json"></script>` +
    `<script id="engine" type="text/plain">${engine.toString("base64")}</script>` +
    `<script>${script}</script>`,
};
const page = readFileSync("index.html", "utf8").replace(
  /<!-- @(\w+) -->|@(\w+)@/g,
  (_, block?: string, word?: string) => parts[block ?? word ?? ""] ?? "",
);

mkdirSync(`${root}/build/web`, { recursive: true });
writeFileSync(`${root}/build/browser/index.html`, page);
renameSync(`${root}/build/browser/index.html`, `${root}/build/web/index.html`);
