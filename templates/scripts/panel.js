// The panel in which a kernel opens: beside the page, or over it on a small screen.

import { address } from "page/address.js";
import { button, html, setChildren, whenChanged } from "page/dom.js";
import { shorten } from "page/format.js";

export const LONGEST_TITLE = 90;
const ROOM_BESIDE = matchMedia("(min-width: 1000px)"); // as in panel.css

function close() {
  address.set({ kernel: "", run: "", part: "" });
}

export class Panel {
  #redraw = whenChanged((id) => this.#draw(id));

  /** `explorers` are the page's lists of kernels. */
  constructor(explorers) {
    this.explorers = explorers;
    this.title = html("h2", { id: "panel-title" });
    this.shape = html("p", { class: "subtitle" });
    this.body = html("div", { class: "body" });
    const closer = button("×", close, { "aria-label": "Close", class: "close" });
    const head = html("header", {}, html("div", {}, this.title, this.shape), closer);
    const attributes = {
      class: "panel",
      "aria-labelledby": "panel-title",
      oncancel: close,
    };
    this.element = html("dialog", attributes, head, this.body);
    document.body.append(this.element);
    // A link to a kernel of this page would otherwise drop the rest of the address.
    addEventListener("click", (event) => {
      const link = event.target.closest("a[href^='#kernel=']");
      if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return;
      event.preventDefault();
      address.set({ kernel: link.hash.slice("#kernel=".length), run: "", part: "" });
    });
    addEventListener("keydown", (event) => {
      if (event.key === "Escape" && this.element.open) close();
    });
  }

  /** Opens or closes it. This changes the width of the page, so it comes first. */
  place() {
    const { element } = this;
    const wanted = address.get("kernel") !== "";
    const isMisplaced = element.matches(":modal") === ROOM_BESIDE.matches;
    if (element.open && (!wanted || isMisplaced)) element.close();
    if (!wanted || element.open) return;
    if (ROOM_BESIDE.matches) element.show();
    else element.showModal();
  }

  update() {
    const width = this.body.clientWidth;
    this.#redraw(address.get("kernel"), location.hash, width);
  }

  /** Scrolls the page to an element, and gets out of its way if it must. */
  reveal(element) {
    if (!ROOM_BESIDE.matches) close();
    element.scrollIntoView({ block: "center" });
  }

  #draw(id) {
    if (!id) return setChildren(this.body);
    const explorer = this.explorers.find((one) => one.openRow !== undefined);
    const { op, brief, shape } = explorer?.data.nameOf(explorer.openRow) ??
      {
        op: "No such kernel",
        shape: `This page has no kernel with the id ${shorten(id, 40)}.`,
      };
    const focused = this.body.contains(document.activeElement) &&
      document.activeElement;
    this.title.textContent = op.length > LONGEST_TITLE ? brief : op;
    this.shape.textContent = shape;
    setChildren(this.body, explorer?.describeOpen(this.body.clientWidth));
    if (this.shownId !== id) this.element.scrollTop = 0;
    this.shownId = id;
    if (focused) {
      const again = this.body.querySelector(`[data-focus="${focused.dataset.focus}"]`);
      (again ?? this.element.querySelector(".close")).focus({ preventScroll: true });
    }
  }
}
