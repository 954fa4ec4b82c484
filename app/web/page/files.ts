// Saves a picture as PNG or SVG. Each carries its recipe, so that the window can open it.
import { buf as checksum } from "crc-32";
import { paint } from "./canvas";
import { baseline, family, replay, type Box, type Pen } from "./marks";
import type { Picture } from "./protocol";

export function download(name: string, content: Blob): void {
  const link = document.createElement("a");
  link.href = URL.createObjectURL(content);
  link.download = name;
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}

function svgOf({ drawing, recipe }: Picture, marks: Float64Array): Blob {
  type Attributes = Record<string, string | number>;
  const element = (name: string, attributes: Attributes): SVGElement => {
    const made = document.createElementNS("http://www.w3.org/2000/svg", name);
    for (const [key, value] of Object.entries(attributes)) made.setAttribute(key, String(value));
    return made;
  };
  const placed = ([x, y, width, height]: Box): Attributes => ({ x, y, width, height });
  // Editors of SVG 1.1 know no rgba().
  const coloured = (part: string, colour: string): Attributes => {
    const [, rgb, alpha] = /rgba\((.*),(.*)\)/.exec(colour) ?? [];
    return rgb && alpha
      ? { [part]: `rgb(${rgb})`, [`${part}-opacity`]: alpha }
      : { [part]: "none" };
  };
  const painted = (pen: Pen, fill: string): Attributes => ({
    ...coloured("fill", fill),
    ...coloured("stroke", pen.colour),
    "stroke-width": pen.width,
    "stroke-dasharray": pen.dashes.join(" ") || "none",
  });

  const { width, height } = drawing;
  const svg = element("svg", {
    width,
    height,
    viewBox: `0 0 ${width} ${height}`,
    "font-family": family,
    "stroke-linejoin": "round",
  });
  svg
    .appendChild(element("metadata", {}))
    .appendChild(document.createElementNS("urn:pinnscope", "recipe"))
    .append(recipe);
  let images = 0;
  replay(drawing, marks, {
    line(pen, fill, points) {
      svg.append(
        element(fill ? "polygon" : "polyline", {
          ...painted(pen, fill),
          points: Array.from(points, (value) => value.toFixed(2)).join(" "),
        }),
      );
    },
    patch(pen, fill, box, corner) {
      svg.append(element("rect", { ...painted(pen, fill), ...placed(box), rx: corner }));
    },
    text({ words, colour, x, y, align, size, bold, italic, upright }) {
      const attributes = {
        ...coloured("fill", colour),
        transform: `translate(${x} ${y}) rotate(${upright ? -90 : 0})`,
        y: baseline * size,
        "font-size": size,
        "font-weight": bold ? "bold" : "normal",
        "font-style": italic ? "italic" : "normal",
        "text-anchor": align === 0 ? "start" : align === 1 ? "end" : "middle",
      };
      svg.appendChild(element("text", attributes)).append(words.replace(/\p{Cc}/gu, " "));
    },
    pixels(image, box, shown, smooth) {
      const id = `shown-${images++}`;
      svg.appendChild(element("clipPath", { id })).append(element("rect", placed(shown)));
      const picture = element("image", {
        ...placed(box),
        preserveAspectRatio: "none",
        "clip-path": `url(#${id})`,
        "image-rendering": smooth ? "auto" : "optimizeSpeed",
      });
      svg
        .appendChild(picture)
        .setAttributeNS("http://www.w3.org/1999/xlink", "xlink:href", image.toDataURL());
    },
  });
  return new Blob([new XMLSerializer().serializeToString(svg)], { type: "image/svg+xml" });
}

function textChunk(key: string, text: string): ArrayBuffer {
  const body = new TextEncoder().encode(`tEXt${key}\0${text}`);
  const chunk = new DataView(new ArrayBuffer(body.length + 8));
  chunk.setUint32(0, body.length - 4);
  new Uint8Array(chunk.buffer).set(body, 4);
  chunk.setInt32(body.length + 4, checksum(body));
  return chunk.buffer;
}

async function pngOf({ drawing, recipe }: Picture, marks: Float64Array): Promise<Blob> {
  const header = 33; // bytes, of the signature and the first chunk
  const longest = 500_000; // Pillow refuses a chunk of over 1 MiB
  const canvas = document.createElement("canvas");
  paint(canvas, drawing, marks, 2);
  const png = await new Promise<Blob | null>((done) => canvas.toBlob(done));
  if (!png) throw new Error("This browser could not make the PNG.");
  const chunks = Array.from({ length: Math.ceil(recipe.length / longest) }, (_, at) =>
    textChunk(
      at === 0 ? "pinnscope" : `pinnscope-${at + 1}`,
      recipe.slice(at * longest, (at + 1) * longest),
    ),
  );
  return new Blob([png.slice(0, header), ...chunks, png.slice(header)], { type: png.type });
}

export async function savePicture(picture: Picture, marks: Float64Array): Promise<void> {
  download(
    picture.name,
    picture.name.endsWith(".svg") ? svgOf(picture, marks) : await pngOf(picture, marks),
  );
}
