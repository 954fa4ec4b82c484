// Keeps a student's answers in the browser's storage, which all tabs share.
import type { Command } from "./protocol";

const key = "pinnscope-answers-1";

export class StoredAnswers {
  private known = ""; // what the engine has been given, or has given
  private warning: Command[] = [];
  private kept: string | undefined; // in place of a storage that is blocked or full

  // Gives the engine what another tab has stored meanwhile.
  commands(fresh: boolean): Command[] {
    const text = this.read();
    const news: Command[] = text !== this.known || fresh ? [{ do: "answers", text }] : [];
    this.known = text;
    return [...news, ...this.warning.splice(0)];
  }

  // False if the engine has first to hear of something, after which it hands them in again.
  store(text: string): boolean {
    if (this.read() !== this.known) return false;
    this.known = text;
    try {
      localStorage.setItem(key, text);
      this.kept = undefined;
    } catch {
      if (this.kept === undefined)
        this.warning = [
          {
            do: "say",
            error: false,
            text: "This browser keeps nothing for the page, so save your answers before you close it.",
          },
        ];
      this.kept = text;
    }
    return this.warning.length === 0;
  }

  private read(): string {
    try {
      return this.kept ?? localStorage.getItem(key) ?? "";
    } catch {
      return "";
    }
  }
}
