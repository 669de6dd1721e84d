// What was picked in the mapping editor and not yet imported. The browser keeps it, with the way back.

const PREFIX = "handoff-picks:";
const STEPS = 20;
const KEPT_MS = 30 * 24 * 3600 * 1000;
const same = (one, other) => JSON.stringify(one) === JSON.stringify(other);

export class Picks {
  constructor(form) {
    this.form = form;
    this.key = `${PREFIX}${form.dataset.upload}:${new URLSearchParams(location.search).get("start") ?? ""}`;
    this.initial = JSON.parse(form.dataset.initial);
    this.steps = [this.initial];
  }

  get values() {
    return Object.fromEntries(Object.keys(this.initial).map((name) => [name, this.form.elements[name].value]));
  }

  set values(values) {
    for (const name in this.initial) this.form.elements[name].value = values[name] ?? "";
  }

  get isChanged() {
    return !same(this.values, this.initial);
  }

  get canUndo() {
    return this.steps.length > 1;
  }

  record() {
    if (!same(this.values, this.steps.at(-1))) this.steps = [...this.steps.slice(-STEPS), this.values];
    this.save();
  }

  undo() {
    this.record();
    if (this.canUndo) this.steps.pop();
    this.values = this.steps.at(-1);
  }

  startAgain() {
    this.values = this.initial;
  }

  markSent() {
    this.sent = this.values;
    this.save();
  }

  save() {
    const { values, steps } = this;
    const isSent = same(values, this.sent);
    const kept = { values, steps, at: Date.now(), sentAt: isSent ? this.form.dataset.version : null };
    try {
      if (this.isChanged) localStorage.setItem(this.key, JSON.stringify(kept));
      else localStorage.removeItem(this.key);
    } catch {
      // Storage is full or turned off. The picks are still on the page.
    }
  }

  // Whether the fields were changed. Picks that have been imported since are done with.
  restore() {
    try {
      for (const key of Object.keys(localStorage).filter((each) => each.startsWith(PREFIX))) {
        if (JSON.parse(localStorage[key]).at < Date.now() - KEPT_MS) localStorage.removeItem(key);
      }
      const kept = JSON.parse(localStorage.getItem(this.key));
      if (!kept || (kept.sentAt && kept.sentAt !== this.form.dataset.version)) return false;
      this.steps = kept.steps;
      if ("refused" in this.form.dataset) return false;
      this.values = kept.values;
      return true;
    } catch {
      return false;
    }
  }
}
