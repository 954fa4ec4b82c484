// Paints a drawing on a canvas.
import { baseline, contextOf, family, replay, type Pen } from "./marks";
import type { Drawing } from "./protocol";

// In ems, of the characters from the space to the tilde: plain, and then bold.
export function letterWidths(): number[] {
  const context = contextOf(document.createElement("canvas"));
  return ["400", "600"].flatMap((weight) => {
    context.font = `${weight} 13px ${family}`;
    return Array.from(
      { length: 95 },
      (_, at) => context.measureText(String.fromCharCode(32 + at)).width / 13,
    );
  });
}

export function paint(
  canvas: HTMLCanvasElement,
  drawing: Drawing,
  marks: Float64Array,
  scale: number,
): void {
  const [width, height] = [Math.round(drawing.width * scale), Math.round(drawing.height * scale)];
  if (canvas.width !== width || canvas.height !== height) {
    [canvas.width, canvas.height] = [width, height];
    canvas.style.width = `${width / scale}px`;
    canvas.style.height = `${height / scale}px`;
  }
  const context = contextOf(canvas);
  context.setTransform(scale, 0, 0, scale, 0, 0);
  context.clearRect(0, 0, drawing.width + 1, drawing.height + 1);
  let font = "";

  const finish = (pen: Pen, fill: string): void => {
    if (fill) {
      context.closePath();
      context.fillStyle = fill;
      context.fill();
    }
    if (!pen.colour) return;
    context.strokeStyle = pen.colour;
    context.lineWidth = pen.width;
    context.setLineDash(pen.dashes);
    context.stroke();
  };
  context.lineJoin = "bevel";
  replay(drawing, marks, {
    line(pen, fill, points) {
      context.beginPath();
      for (let at = 0; at < points.length; at += 2)
        context.lineTo(points[at] ?? 0, points[at + 1] ?? 0);
      finish(pen, fill);
    },
    patch(pen, fill, box, corner) {
      context.beginPath();
      context.roundRect(...box, Math.max(corner, 0));
      finish(pen, fill);
    },
    text({ words, colour, x, y, align, size, bold, italic, upright }) {
      const wanted = `${italic ? "italic " : ""}${bold ? 600 : 400} ${size}px ${family}`;
      if (font !== wanted) context.font = font = wanted;
      context.fillStyle = colour;
      context.textAlign = align === 0 ? "left" : align === 1 ? "right" : "center";
      context.save();
      context.translate(upright ? Math.round(x) : x, y);
      if (upright) context.rotate(-Math.PI / 2);
      context.fillText(words, 0, Math.round(baseline * size));
      context.restore();
    },
    pixels(image, box, shown, smooth) {
      context.save();
      context.beginPath();
      context.rect(...shown);
      context.clip();
      context.imageSmoothingEnabled = smooth;
      context.drawImage(image, ...box);
      context.restore();
    },
  });
}
