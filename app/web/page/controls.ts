// An element for each kind of control that the engine can put into a slot.
import type { Command, Control } from "./protocol";

// `streaming` if a newer value may take the place of this one.
export type Use = (control: Control, value: string, streaming?: boolean) => void;

function element<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  look = "",
  ...children: Node[]
): HTMLElementTagNameMap[Tag] {
  const made = document.createElement(tag);
  made.className = look;
  made.append(...children);
  return made;
}

function input(type: string): HTMLInputElement {
  return Object.assign(element("input"), { type });
}

type Field = HTMLInputElement | HTMLSelectElement | HTMLTextAreaElement | HTMLButtonElement;

class Shown {
  readonly root: HTMLElement;
  readonly field: Field | undefined;
  private readonly label = element("span", "label");
  private readonly note = element("span", "note");
  private typing = false; // what is typed has not been handed in
  private held = false;
  private used = false; // so that the field may differ from the control

  constructor(
    public control: Control,
    private readonly use: Use,
  ) {
    const { kind } = control;
    const hand = (value: string, streaming = false): void => {
      this.used = true;
      use(this.control, value, streaming);
    };
    if (kind === "plain" || kind === "rich" || kind === "heading") {
      this.root = element(kind === "heading" ? "h2" : "div", "", this.label);
    } else if (kind === "check" || kind === "choice") {
      const box = (this.field = input(kind === "check" ? "checkbox" : "radio"));
      if (kind === "choice") box.name = "choice";
      box.onchange = () => hand(String(box.checked));
      this.root = element("label", "", box, this.label);
    } else if (kind === "list") {
      const list = (this.field = element("select"));
      list.onchange = () => hand(list.value);
      this.root = element("label", "", this.label, list);
    } else if (kind === "range") {
      const range = (this.field = input("range"));
      range.oninput = () => hand(range.value, true);
      range.onpointerdown = () => (this.held = true);
      range.onpointerup = range.onpointercancel = range.onblur = () => (this.held = false);
      this.root = element("label", "", this.label, range);
    } else if (kind === "field" || kind === "area") {
      const text = (this.field = kind === "area" ? element("textarea") : input("text"));
      Object.assign(text, { spellcheck: false, autocomplete: "off", autocapitalize: "off" });
      text.oninput = () => {
        if (kind === "area") hand(text.value, true);
        else this.typing = true;
      };
      text.onchange = () => this.commit();
      this.root = element("label", "", this.label, text, this.note);
    } else {
      this.root = this.field = element("button", "", this.label, this.note);
      this.root.onclick = () => hand(String(!this.control.on));
    }
    this.root.dataset.name = control.name;
    this.show(control, true);
  }

  commit(): void {
    if (!this.typing || !this.field) return;
    [this.typing, this.used] = [false, true];
    this.use(this.control, this.field.value);
  }

  show(control: Control, fresh = false): void {
    const before = this.control;
    const differs = (key: keyof Control): boolean =>
      fresh || String(before[key]) !== String(control[key]);
    const { root, field, label, note } = this;
    this.control = control;
    if (differs("look")) root.className = `${control.kind} ${control.look}`;
    if (differs("label")) {
      // The engine has escaped whatever an author or a link wrote into these.
      if (["rich", "choice", "card"].includes(control.kind)) label.innerHTML = control.label;
      else label.textContent = control.label;
    }
    if (differs("help") && control.kind !== "area") root.title = control.help;
    if (!field) return;
    field.disabled = control.disabled;
    const stale = differs("value") || differs("entries") || this.used;
    this.used = false;

    if (field instanceof HTMLButtonElement) {
      if (control.kind !== "button" && control.kind !== "card")
        field.setAttribute("aria-pressed", String(control.on));
      if (differs("colour")) root.style.setProperty("--method", control.colour);
      if (stale) note.textContent = control.value;
    } else if (field instanceof HTMLSelectElement) {
      if (differs("entries"))
        field.replaceChildren(...control.entries.map(([text, key]) => new Option(text, key)));
      if (stale) field.value = control.value;
    } else if (field instanceof HTMLTextAreaElement) {
      if (field !== document.activeElement) field.value = control.value;
      field.rows = field.value.split("\n").length;
      field.setAttribute("aria-invalid", String(control.error !== ""));
      note.textContent = control.error || control.help;
    } else if (field.type === "checkbox" || field.type === "radio") {
      field.checked = control.on;
    } else if (!this.held && !this.typing) {
      if (field.type === "range") field.max = String(control.most);
      if (field.value !== control.value) field.value = control.value;
    }
  }
}

export class Slots {
  private readonly shown = new Map<string, Map<string, Shown>>();

  constructor(private readonly use: Use) {}

  // An element stays for as long as its name does, and with it the focus.
  fill(slot: HTMLElement, controls: Control[]): void {
    const before = this.shown.get(slot.id) ?? new Map<string, Shown>();
    const now = new Map<string, Shown>();
    const focused = document.activeElement;
    const hadFocus = slot.contains(focused);
    for (const control of controls) {
      const known = before.get(control.name);
      known?.show(control);
      now.set(control.name, known ?? new Shown(control, this.use));
    }
    for (const [name, { root }] of before) if (!now.has(name)) root.remove();
    [...now.values()].forEach(({ root }, at) => {
      if (slot.children[at] !== root) slot.insertBefore(root, slot.children[at] ?? null);
    });
    this.shown.set(slot.id, now);
    if (hadFocus && (!focused?.isConnected || focused.matches(":disabled"))) {
      slot.firstElementChild?.setAttribute("tabindex", "-1");
      (slot.firstElementChild as HTMLElement | null)?.focus({ preventScroll: true });
    }
  }

  // On a phone, a tap on a button does not end the typing in a field.
  commitTyping(): void {
    for (const each of this.all()) each.commit();
  }

  // What opens the editor again with its texts, if it is open.
  editing(): Command[] {
    const texts = this.all().filter(({ control }) => control.kind === "area");
    const typed = texts.map(({ control, field }): Command => ({
      do: "set",
      name: control.name,
      value: field?.value ?? "",
    }));
    return typed.length === 0 ? [] : [{ do: "set", name: "edit", value: "true" }, ...typed];
  }

  private all(): Shown[] {
    return [...this.shown.values()].flatMap((slot) => [...slot.values()]);
  }
}
