// A scrolling window on an SVG, which zooms, fits and is dragged. Touch and the wheel scroll it natively.
class Viewport {
  static SMALLEST = 0.002;
  static LARGEST = 3;
  static LARGEST_FIT = 1.15;
  #dragged = 0;

  constructor(element) {
    this.element = element;
    this.svg = element.querySelector("svg");
    this.scale = 1;
    element.addEventListener("wheel", (event) => this.#onWheel(event), { passive: false });
    element.addEventListener("pointermove", (event) => {
      if (event.pointerType === "mouse" && event.buttons === 1 && this.svg.contains(event.target)) {
        this.#dragged += Math.hypot(event.movementX, event.movementY);
        element.scrollBy(-event.movementX, -event.movementY);
      }
    });
    element.addEventListener("pointerdown", () => (this.#dragged = 0));
    // The end of a drag is no click on whatever lies under the pointer.
    element.addEventListener("click", (event) => this.#dragged > 5 && event.stopPropagation(), true);
  }

  #onWheel(event) {
    if (!event.ctrlKey && !event.metaKey) return;
    event.preventDefault();
    this.zoomBy(Math.exp(-Math.max(-25, Math.min(25, event.deltaY)) / 120), event.clientX, event.clientY);
  }

  resize(width, height) {
    Object.assign(this, { width, height });
    this.svg.setAttribute("viewBox", `0 0 ${width} ${height}`);
    this.svg.setAttribute("width", width);
    this.#setScale(this.scale);
  }

  #setScale(scale) {
    this.scale = Math.max(Viewport.SMALLEST, Math.min(Viewport.LARGEST, scale));
    this.svg.style.width = `${Math.floor(this.width * this.scale)}px`;
  }

  // The point at x, y of the window stays where it is; by default that is the middle.
  zoomBy(factor, x, y) {
    const frame = this.element.getBoundingClientRect();
    x ??= frame.left + frame.width / 2;
    y ??= frame.top + frame.height / 2;
    const before = this.svg.getBoundingClientRect();
    this.#setScale(this.scale * factor);
    const after = this.svg.getBoundingClientRect();
    const growth = after.width / before.width;
    this.element.scrollBy(after.left + (x - before.left) * growth - x, after.top + (y - before.top) * growth - y);
  }

  fit(smallest = 0) {
    const { offsetWidth, offsetHeight } = this.element;
    const scale = Math.min((offsetWidth - 2) / this.width, (offsetHeight - 2) / this.height, Viewport.LARGEST_FIT);
    this.#setScale(Math.max(scale, smallest));
  }

  // Makes a change without moving `anchor` on the screen, as far as scrolling allows.
  holding(anchor, change) {
    const before = anchor.getBoundingClientRect();
    change();
    const after = anchor.getBoundingClientRect();
    if (anchor.isConnected) this.element.scrollBy(after.left - before.left, after.top - before.top);
  }

  // Centres `target` in each direction in which it is out of sight. The page itself stays still.
  reveal(target) {
    const frame = this.element.getBoundingClientRect();
    const box = target.getBoundingClientRect();
    const shift = (from, to) => (box[from] < frame[from] || box[to] > frame[to] ? (box[from] + box[to] - frame[from] - frame[to]) / 2 : 0);
    this.element.scrollBy(shift("left", "right"), shift("top", "bottom"));
  }
}
