// What the page and app/web/engine say to each other.

export type Pairs = [string, string][];

export type Command =
  | { do: "open"; link: Pairs; step?: number }
  | { do: "set"; name: string; value: string }
  | { do: "slider"; move: string; x?: number; y?: number }
  | { do: "start"; move: string; handle: number; x: number; y: number }
  | { do: "answers"; text: string }
  | { do: "picture"; format: string }
  | { do: "say"; text: string; error: boolean }
  | { do: "stop" };

// Sizes are in CSS pixels, and `scale` is the device's pixels in each.
export interface Screen {
  dark: boolean;
  touch: boolean;
  scale: number;
  slider: number;
  width: number;
  height: number;
}

export interface Request {
  commands: Command[];
  screen: Screen;
  elapsed: number;
}

// The first request also has these.
export interface Beginning {
  engine: string;
  content: string;
  widths: number[];
}

export interface Control {
  kind: string;
  name: string;
  label: string;
  help: string;
  value: string;
  entries: Pairs;
  look: string;
  colour: string;
  error: string;
  most: number;
  on: boolean;
  disabled: boolean;
}

// The stretch of a reply's marks that it is, and the words of its texts in order.
export interface Drawing {
  from: number;
  to: number;
  words: string[];
  width: number;
  height: number;
}

export interface Picture {
  drawing: Drawing;
  name: string;
  recipe: string;
}

// Whatever is missing has not changed.
export interface Reply {
  awake: boolean;
  task: string;
  count: number;
  marks: Float64Array;
  memory: number;
  page?: { mode: string; title: string; colours: Record<string, string> };
  slots?: Record<string, Control[]>;
  slider?: { drawing: Drawing; notch: number; notches: number; text: string };
  plots?: {
    drawing: Drawing;
    handles: [number, number][];
    description: string;
    caption: string;
    step: number;
  };
  link?: { pairs: Pairs; moved: boolean };
  answers?: string;
  file?: { name: string; text: string };
  picture?: Picture;
}
