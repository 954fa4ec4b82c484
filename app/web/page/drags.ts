// Turns a pointer's events into a press, drags and a release, and leaves scrolling to the browser.

export type Drag = (move: "press" | "drag" | "release", x: number, y: number) => void;

const slack = 6; // pixels that a finger may wander before it has chosen a direction

// Places are measured from the corner of `frame`. With `sideways`, a finger has to tap or move
// sideways first, since it may only be scrolling past.
export function followDrags(
  target: HTMLElement,
  frame: HTMLElement,
  sideways: boolean,
  drag: Drag,
): void {
  let first: PointerEvent | undefined;
  let pressed = false;
  const tell = (move: Parameters<Drag>[0], event: PointerEvent): void => {
    const { left, top } = frame.getBoundingClientRect();
    pressed = move !== "release";
    drag(move, event.clientX - left, event.clientY - top);
  };
  let last: PointerEvent;

  target.onpointerdown = (event) => {
    if (event.button !== 0) return;
    first = last = event;
    target.setPointerCapture(event.pointerId);
    if (!sideways || event.pointerType !== "touch") tell("press", event);
  };
  target.onpointermove = (event) => {
    if (event.pointerId !== first?.pointerId) return;
    const [across, down] = [
      Math.abs(event.clientX - first.clientX),
      Math.abs(event.clientY - first.clientY),
    ];
    if (!pressed && down > slack && down >= across) first = undefined;
    else if (!pressed && across > slack) tell("press", first);
    if (pressed) tell("drag", (last = event));
  };
  target.onpointerup = target.onpointercancel = (event) => {
    if (event.pointerId !== first?.pointerId) return;
    if (!pressed && event.type === "pointerup") tell("press", first);
    if (pressed) tell("release", last);
    first = undefined;
  };
}
