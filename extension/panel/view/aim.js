// Whether the user is aiming at something that a new list would move.

export class Aim {
  #pressing = false;
  #inList = false;

  /** @param {HTMLElement} list @param {() => void} onFree @param {AbortSignal} signal */
  constructor(list, onFree, signal) {
    /** @type {(target: EventTarget, types: string[], listener: (event: Event) => unknown) => void} */
    const on = (target, types, listener) =>
      types.forEach((type) => target.addEventListener(type, listener, { capture: true, passive: true, signal }));
    const leave = () => {
      this.#inList = false;
      onFree();
    };
    // Pressing "Save" finishes a keyword. If the panel grew at once, the button would slip from under the click.
    on(window, ["pointerdown"], () => (this.#pressing = true));
    on(window, ["pointerup", "pointercancel", "contextmenu", "keydown"], () => {
      if (!this.#pressing) return;
      setTimeout(() => {
        this.#pressing = false;
        onFree();
      });
    });
    on(list, ["pointermove", "pointerdown", "keydown"], () => (this.#inList = true));
    on(list, ["pointerleave"], (event) => event.target === list && leave());
    on(list, ["focusout"], () => setTimeout(() => list.matches(":hover, :focus-within") || leave()));
    // Someone who is typing elsewhere has merely left the pointer lying there. The list hears its own keys after this.
    on(window, ["keydown", "beforeinput"], (event) => {
      if (event.isTrusted) this.#inList = false;
    });
  }

  get busy() {
    return this.#pressing || this.#inList;
  }
}
