// A scrolling window on an SVG, which zooms, fits and is dragged. Touch and the wheel scroll it natively.
class Viewport {
  static SMALLEST = 0.002;
  static LARGEST = 3;
  static LARGEST_FIT = 1.3;
  static SCROLLBAR = 16;
  #dragged = 0;
  #isHeld = false;

  constructor(element) {
    this.element = element;
    this.svg = element.querySelector("svg");
    this.scale = 1;
    element.addEventListener("wheel", (event) => this.#onWheel(event), { passive: false });
    element.addEventListener("pointerdown", (event) => {
      const isOnScrollbar = event.target === element && (event.offsetX >= element.clientWidth || event.offsetY >= element.clientHeight);
      this.#isHeld = event.pointerType === "mouse" && !isOnScrollbar;
      this.#dragged = 0;
    });
    addEventListener("pointermove", (event) => {
      this.#isHeld &&= event.buttons === 1;
      if (!this.#isHeld) return;
      this.#dragged += Math.hypot(event.movementX, event.movementY);
      element.scrollBy(-event.movementX, -event.movementY);
    });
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

  // The point at x, y of the window stays where it is.
  zoomBy(factor, x, y) {
    const before = this.svg.getBoundingClientRect();
    this.#setScale(this.scale * factor);
    const after = this.svg.getBoundingClientRect();
    const growth = after.width / before.width;
    this.element.scrollBy(after.left + (x - before.left) * growth - x, after.top + (y - before.top) * growth - y);
  }

  fit(smallest = 0, { widthOnly = false } = {}) {
    const across = (this.element.offsetWidth - 2) / this.width;
    const down = widthOnly ? Infinity : (this.element.offsetHeight - 2) / this.height;
    this.#setScale(Math.max(Math.min(across, down, Viewport.LARGEST_FIT), smallest));
  }

  // Makes a change without moving `anchor` on the screen, as far as scrolling allows.
  holding(anchor, change) {
    const corner = () => new DOMPoint().matrixTransform(anchor.getScreenCTM());
    const before = corner();
    change();
    const after = corner();
    this.element.scrollBy(after.x - before.x, after.y - before.y);
  }

  // Centres `target` in each direction in which it is out of sight. The page itself stays still.
  reveal(target) {
    const frame = this.element.getBoundingClientRect();
    const box = target.getBoundingClientRect();
    const shift = (from, to) => (box[from] < frame[from] || box[to] > frame[to] - Viewport.SCROLLBAR ? (box[from] + box[to] - frame[from] - frame[to]) / 2 : 0);
    this.element.scrollBy(shift("left", "right"), shift("top", "bottom"));
  }
}
