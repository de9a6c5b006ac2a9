// Text from a script reaches the document only as text. Nothing here makes markup from a string.

/**
 * @template {Element} T
 * @param {string} id
 * @param {new () => T} type
 */
function element(id, type) {
  const found = document.getElementById(id);
  if (found instanceof type) return found;
  throw new Error(`the page has no ${id}`);
}

/** @type {{ command: string, routes: [number, string][] }} */
const data = JSON.parse(element("data", HTMLScriptElement).text);
const only = element("only", HTMLInputElement);

/** Each route is kept as how much it shares with the one before, and the rest. @param {number} index */
function command(index) {
  let route = "";
  for (let wanted = Infinity; wanted > 0; index--) {
    const [shared, rest] = data.routes[index] ?? [0, ""];
    route = rest.slice(0, Math.max(0, wanted - shared)) + route;
    wanted = Math.min(wanted, shared);
  }
  return route ? `${data.command} --route ${route}` : data.command;
}

/** @param {Element} place */
function showRoute(place) {
  const text = command(Number(place.getAttribute("data-route")));
  const [code, button] = [document.createElement("code"), document.createElement("button")];
  const hidden = /[\p{Cc}\u202a-\u202e\u2066-\u2069]/gu;
  code.textContent = text.replace(hidden, (character) => `\\u{${character.charCodeAt(0).toString(16)}}`);
  button.textContent = "Copy command";
  button.ariaLive = "polite";
  button.onblur = () => (button.textContent = "Copy command");
  button.onclick = async () => {
    try {
      await navigator.clipboard.writeText(text);
      button.textContent = "Copied";
    } catch {
      // A page that is served over plain HTTP has no clipboard.
      getSelection()?.selectAllChildren(code);
      button.textContent = "Selected: copy it";
    }
  };
  place.append(code, button);
}

document.addEventListener(
  "toggle",
  ({ target }) => {
    if (!(target instanceof Element) || target.matches(".group")) return;
    target.querySelectorAll("[data-route]:empty").forEach(showRoute);
  },
  true,
);

/** A sheet that is out of view is not laid out, so the scroll bar needs a guess at its height. */
function filter() {
  document.body.classList.toggle("only", only.checked);
  for (const sheet of document.querySelectorAll("div.sheet")) {
    const rows = only.checked ? sheet.querySelectorAll(".line:not(.reached)").length : sheet.childElementCount;
    if (sheet instanceof HTMLElement) sheet.style.containIntrinsicBlockSize = `${rows * 26}px`;
  }
}
only.onchange = filter;
filter();

/** Prepares a link's target, before the browser scrolls to it. @param {string} hash */
function reveal(hash) {
  const target = document.getElementById(hash.slice(1));
  if (target instanceof HTMLDetailsElement) target.open = true;
  if (only.checked && target?.closest(".fine")) only.click();
  // The sheets round it take their true heights only once they are in view, which may push it away.
  let frames = 8;
  requestAnimationFrame(function hold() {
    if (location.hash === hash) target?.scrollIntoView();
    if (target && --frames) requestAnimationFrame(hold);
  });
}
document.addEventListener("click", ({ target }) => {
  if (target instanceof Element) reveal(target.closest("a")?.getAttribute("href") ?? "");
});
reveal(location.hash);

/**
 * The middle of a view that is nearest to the `wanted` one, and wastes no room beyond the map's ends.
 * @type {(wanted: number, start: number, length: number, view: number) => number}
 */
const inside = (wanted, start, length, view) => {
  const margin = Math.min(view / 2 - 32, length / 2);
  return Math.min(Math.max(wanted, start + margin), start + length - margin);
};

function setUpMap() {
  const [map, world] = [element("map", SVGSVGElement), element("world", SVGGElement)];
  const nodes = [...world.querySelectorAll(".node")];
  const names = [...element("names", HTMLDataListElement).options].map((option) => option.value);
  const bounds = world.getBBox();
  // The point of the map that is in the middle of the pane.
  let [x, y, scale] = [0, 0, 1];
  let current = -1;

  const fitting = () => Math.min(map.clientWidth / (bounds.width + 48), map.clientHeight / (bounds.height + 48), 1.25);

  function draw() {
    x = Math.min(Math.max(x, bounds.x), bounds.x + bounds.width);
    y = Math.min(Math.max(y, bounds.y), bounds.y + bounds.height);
    const middle = `translate(${map.clientWidth / 2} ${map.clientHeight / 2})`;
    world.setAttribute("transform", `${middle} scale(${scale}) translate(${-x} ${-y})`);
    map.classList.toggle("far", scale < 0.4);
  }

  /** Moves the map by pixels. @param {number} right @param {number} down */
  function pan(right, down) {
    [x, y] = [x - right / scale, y - down / scale];
    draw();
  }

  /** Zooms about a point, given as its offset from the middle of the pane. @param {number} factor */
  function zoom(factor, right = 0, down = 0) {
    [x, y] = [x + right / scale, y + down / scale];
    scale = Math.min(Math.max(scale * factor, fitting() / 2), 3);
    pan(right, down);
  }

  function showAll() {
    [x, y, scale] = [bounds.x + bounds.width / 2, bounds.y + bounds.height / 2, fitting()];
    draw();
  }

  /** Brings a node into view at a size that can be read. @param {Element | undefined} node */
  function show(node) {
    if (!(node instanceof SVGGraphicsElement)) return;
    const [box, pane] = [node.getBoundingClientRect(), map.getBoundingClientRect()];
    const isInView = box.left > pane.left && box.right < pane.right && box.top > pane.top && box.bottom < pane.bottom;
    if (isInView && scale >= 0.55) return;
    const { e, f } = node.transform.baseVal.getItem(0).matrix;
    scale = Math.max(scale, 0.7);
    x = inside(e, bounds.x, bounds.width, pane.width / scale);
    y = inside(f, bounds.y, bounds.height, pane.height / scale);
    draw();
  }

  /** Picks out the arrows from a node and to it. @param {number} index */
  function light(index) {
    for (const way of world.querySelectorAll(".lit")) way.classList.remove("lit");
    for (const way of world.querySelectorAll(`[data-from="${index}"], [data-to="${index}"]`)) way.classList.add("lit");
  }

  /** Links to the nodes at one end of the current node's arrows. @param {"from" | "to"} end */
  function neighbours(end) {
    const line = document.createElement("span");
    for (const way of world.querySelectorAll(`[data-${end === "to" ? "from" : "to"}="${current}"]`)) {
      const [link, index] = [document.createElement("a"), Number(way.getAttribute(`data-${end}`))];
      line.append(Object.assign(link, { href: `#n${index}`, textContent: names[index] }));
    }
    line.prepend(end === "to" ? "Leads to" : "Comes from", line.firstChild ? "" : " no node");
    return line;
  }

  /** @param {Element | null | undefined} heading */
  function choose(heading) {
    if (!heading?.matches("h3")) return;
    nodes[current]?.removeAttribute("aria-current");
    current = Number(heading.id.slice(1));
    nodes[current]?.setAttribute("aria-current", "true");
    element("near", HTMLElement).replaceChildren(neighbours("from"), neighbours("to"));
    light(current);
    show(nodes[current]);
  }

  /** @type {Record<string, () => void>} */
  const keys = {
    ArrowLeft: () => pan(80, 0),
    ArrowRight: () => pan(-80, 0),
    ArrowUp: () => pan(0, 80),
    ArrowDown: () => pan(0, -80),
    "+": () => zoom(1.4),
    "=": () => zoom(1.4),
    "-": () => zoom(1 / 1.4),
    0: showAll,
  };
  map.onkeydown = (event) => {
    if (event.ctrlKey || event.metaKey || event.altKey || !keys[event.key]) return;
    event.preventDefault();
    keys[event.key]?.();
  };
  for (const button of document.querySelectorAll("button")) button.onclick ??= keys[button.dataset.key ?? ""] ?? null;

  map.onwheel = (event) => {
    event.preventDefault();
    const pane = map.getBoundingClientRect();
    const pixels = event.deltaY * (event.deltaMode ? 30 : 1);
    zoom(1.002 ** -pixels, event.x - pane.x - pane.width / 2, event.y - pane.y - pane.height / 2);
  };
  map.onpointerdown = (last) => {
    map.onpointermove = (event) => {
      if (event.buttons !== 1) map.onpointermove = null;
      if (event.buttons !== 1 || event.pointerId !== last.pointerId) return;
      // A shaky click is still a click. Once the pointer is captured, the node under it gets none.
      if (!map.hasPointerCapture(event.pointerId) && Math.hypot(event.x - last.x, event.y - last.y) < 5) return;
      map.setPointerCapture(event.pointerId);
      pan(event.x - last.x, event.y - last.y);
      last = event;
    };
  };
  map.ondragstart = () => false;
  nodes.forEach((node, index) => {
    node.addEventListener("pointerenter", () => light(index));
    node.addEventListener("pointerleave", () => light(current));
    node.addEventListener("focus", () => {
      light(index);
      if (node.matches(":focus-visible")) show(node);
    });
  });

  // The map follows the reader.
  document.addEventListener("focusin", ({ target }) => {
    if (target instanceof Element) choose(target.closest("h3") ?? target.closest(".scene")?.firstElementChild);
  });

  const find = element("find", HTMLInputElement);
  function goToName() {
    const near = names.findIndex((name) => name.toLowerCase().includes(find.value.toLowerCase()));
    const index = names.includes(find.value) ? names.indexOf(find.value) : near;
    find.setCustomValidity(index < 0 ? "No node has such a name." : "");
    if (find.value && find.reportValidity()) nodes[index]?.dispatchEvent(new MouseEvent("click", { bubbles: true }));
  }
  find.onkeydown = ({ key }) => void (key === "Enter" && goToName());
  find.oninput = (event) => {
    find.setCustomValidity("");
    // A pick from the list.
    if (!(event instanceof InputEvent) || event.inputType === "insertReplacementText") goToName();
  };

  // A map that is too large to read whole opens at its start.
  showAll();
  if (scale < 0.55) show(world.querySelector(".start") ?? nodes[0]);
  choose(document.getElementById(location.hash.slice(1)));
  new ResizeObserver(draw).observe(map);
}

if (document.getElementById("map")) setUpMap();
