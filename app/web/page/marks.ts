// Reads a drawing, as app/web/engine/reply.cpp writes it, onto any surface.
import type { Drawing } from "./protocol";

export const family = `system-ui, -apple-system, "Segoe UI", Roboto, "Helvetica Neue", Arial, sans-serif`;

export type Box = [left: number, top: number, width: number, height: number];

// A colour is CSS, and empty if it is clear.
export interface Pen {
  colour: string;
  width: number;
  dashes: number[];
}

export interface Text {
  words: string;
  colour: string;
  x: number;
  y: number;
  align: number;
  size: number;
  bold: boolean;
  italic: boolean;
  upright: boolean;
}

export interface Surface {
  line(pen: Pen, fill: string, points: Float64Array): void;
  patch(pen: Pen, fill: string, box: Box, corner: number): void;
  text(text: Text): void;
  pixels(image: HTMLCanvasElement, box: Box, shown: Box, smooth: boolean): void;
}

// How far a text's baseline is below its middle, in ems.
export const baseline = 0.35;

function css(argb: number): string {
  const alpha = argb >>> 24;
  return alpha === 0
    ? ""
    : `rgba(${(argb >> 16) & 255},${(argb >> 8) & 255},${argb & 255},${(alpha / 255).toFixed(2)})`;
}

export function contextOf(canvas: HTMLCanvasElement): CanvasRenderingContext2D {
  const context = canvas.getContext("2d");
  if (!context) throw new Error("This browser cannot draw on a canvas.");
  return context;
}

function imageOf(
  colours: Float64Array,
  columns: number,
  canvas: HTMLCanvasElement,
): HTMLCanvasElement {
  const image = new ImageData(columns, colours.length / columns);
  const bytes = new DataView(image.data.buffer);
  colours.forEach((argb, at) => bytes.setUint32(4 * at, (argb << 8) | (argb >>> 24)));
  [canvas.width, canvas.height] = [image.width, image.height];
  contextOf(canvas).putImageData(image, 0, 0);
  return canvas;
}

const scratch = document.createElement("canvas");

export function replay(drawing: Drawing, marks: Float64Array, surface: Surface): void {
  let at = drawing.from;
  let texts = 0;
  const next = (): number => marks[at++] ?? 0;
  const flag = (): boolean => next() !== 0;
  const box = (): Box => [next(), next(), next(), next()];
  const counted = (): Float64Array => {
    const count = next();
    return marks.subarray(at, (at += count));
  };
  const pen = (): Pen => ({ colour: css(next()), width: next(), dashes: [...counted()] });

  while (at < drawing.to) {
    const kind = next();
    if (kind === 0) {
      surface.line(pen(), css(next()), counted());
    } else if (kind === 1) {
      surface.patch(pen(), css(next()), box(), next());
    } else if (kind === 2) {
      surface.text({
        words: drawing.words[texts++] ?? "",
        colour: css(next()),
        x: next(),
        y: next(),
        align: next(),
        size: next(),
        bold: flag(),
        italic: flag(),
        upright: flag(),
      });
    } else {
      const [whole, shown, smooth, columns] = [box(), box(), flag(), next()];
      surface.pixels(imageOf(counted(), columns, scratch), whole, shown, smooth);
    }
  }
}
