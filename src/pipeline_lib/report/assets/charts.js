// Draws each `.chart` from the JSON inside it. Plot writes labels as text nodes, never as markup.
(() => {
  const ACCENT = "var(--accent)";
  const COLOURS = [ACCENT, "#d9822b", "#7b61b5", "#c2477a", "#5b9a3c"];
  const FONT = 12;
  const NARROWEST = 200;
  const IN_PIXELS = { margin: 0, x: { type: "identity", axis: null }, y: { type: "identity", axis: null } };
  const whole = (value) => (Number.isInteger(value) ? d3.format("~s")(value) : "");
  const percent = d3.format(".1~%");
  const powersOfTen = (most) => d3.range(Math.floor(Math.log10(most)) + 1).map((n) => 10 ** n);

  // Keeps the labels that overlap no earlier one. `x` and `y` are in pixels.
  function uncrowded(items, text, x, y) {
    const ruler = document.createElement("canvas").getContext("2d");
    ruler.font = `${FONT}px ${getComputedStyle(document.body).fontFamily}`;
    const placed = [];
    return items.filter((item) => {
      const box = { x: x(item), y: y(item), half: ruler.measureText(text(item)).width / 2 + 2 };
      const near = (other) =>
        Math.abs(other.x - box.x) < other.half + box.half && Math.abs(other.y - box.y) < FONT + 1;
      return !placed.some(near) && placed.push(box);
    });
  }

  const charts = {
    selection({ points, metric, percent: share }) {
      const place = { x: "features", y: "score" };
      const sizes = d3.sort(new Set(points.map((point) => point.features)));
      const show = share ? percent : d3.format(".3~f");
      const title = (point) => `${point.line}\n${point.features} features: ${show(point.score)}`;
      return {
        height: 300,
        x: { type: "log", label: "features kept", inset: 16, tickFormat: ",d", ...(sizes.length < 7 && { ticks: sizes }) },
        y: { label: metric, tickFormat: show, grid: true, nice: true, ticks: 5 },
        color: { legend: true, range: COLOURS, style: { fontSize: `${FONT + 1}px` } },
        marks: [
          Plot.line(points, { ...place, stroke: "line", strokeWidth: 2 }),
          Plot.dot(points, { ...place, fill: "line", r: 3.5, title, tip: true }),
        ],
      };
    },

    coverage(points) {
      const place = { x: "share", y: "accuracy" };
      const title = (point) =>
        `${percent(point.share)} kept: ${percent(point.accuracy)} right\nconfidence ${point.confidence.toFixed(2)} or more`;
      return {
        x: { label: "test documents kept, the surest first", tickFormat: percent, domain: [0, 1], ticks: 5 },
        y: { label: "right", tickFormat: percent, grid: true, nice: true, ticks: 5 },
        marks: [Plot.line(points, { ...place, stroke: ACCENT, strokeWidth: 2, title, tip: "x" })],
      };
    },

    scatter(points) {
      const ends = d3.extent(points, ([value]) => value);
      return {
        height: 380,
        inset: 10,
        x: { label: "true value" },
        y: { label: "predicted", grid: true },
        marks: [
          Plot.line(ends.map((end) => [end, end]), { strokeOpacity: 0.5, strokeDasharray: "4 4" }),
          Plot.dot(points, { fill: ACCENT, r: 2.5, fillOpacity: points.length > 300 ? 0.25 : 0.7 }),
        ],
      };
    },

    lengths(bars) {
      const title = (bar) => `${bar.documents} documents of ${bar.from} to ${bar.to - 1} tokens`;
      return {
        x: { label: "tokens", tickFormat: whole, ticks: 6 },
        y: { label: "documents", tickFormat: whole, grid: true, ticks: 5 },
        marks: [
          Plot.rectY(bars, { x1: "from", x2: "to", y: "documents", fill: ACCENT, insetLeft: 1, title, tip: true }),
        ],
      };
    },

    zipf(points) {
      const place = { x: "rank", y: "count" };
      const [first, last] = [points[0], points.at(-1)];
      const end = Math.min(last.rank, first.count);
      const named = powersOfTen(last.rank / 3).map((rank) => points.find((point) => point.rank >= rank));
      const title = (point) => `${point.term}\nrank ${point.rank}, ${point.count} times`;
      return {
        insetTop: 14,
        x: { type: "log", label: "rank", ticks: powersOfTen(last.rank), tickFormat: whole },
        y: { type: "log", label: "occurrences", ticks: powersOfTen(first.count), tickFormat: whole, grid: true },
        marks: [
          Plot.line([[1, first.count], [end, first.count / end]], { strokeOpacity: 0.45, strokeDasharray: "4 4" }),
          Plot.line(points, { ...place, stroke: ACCENT, strokeWidth: 2, title, tip: "x" }),
          Plot.dot(named, { ...place, fill: ACCENT }),
          Plot.text(named, { ...place, text: "term", textAnchor: "start", dx: 5, dy: -9 }),
        ],
      };
    },

    loss(losses) {
      const points = losses.map((loss, index) => [index + 1, loss]);
      return {
        x: { label: "epoch", tickFormat: whole, inset: 10 },
        y: { label: "loss", grid: true, nice: true, ticks: 5 },
        marks: [
          Plot.line(points, { stroke: ACCENT, strokeWidth: 2 }),
          Plot.dot(points, { fill: ACCENT }),
        ],
      };
    },

    map(points, width) {
      const height = 560;
      const x = d3.scaleLinear(d3.extent(points, (point) => point.x), [45, width - 45]);
      const y = d3.scaleLinear(d3.extent(points, (point) => point.y), [12, height - 12]);
      const place = { x: (point) => x(point.x), y: (point) => y(point.y) };
      const named = uncrowded(points, (point) => point.term, place.x, place.y);
      return {
        height,
        ...IN_PIXELS,
        marks: [
          Plot.dot(d3.difference(points, named), { ...place, fill: ACCENT, r: 2, fillOpacity: 0.35 }),
          Plot.text(named, { ...place, text: "term", fill: "currentColor", stroke: "var(--paper)" }),
          Plot.tip(points, Plot.pointer({ ...place, title: "term" })),
        ],
      };
    },

    arrows(pairs, width) {
      const height = 300;
      const ends = pairs.flat();
      const x = d3.scaleLinear(d3.extent(ends, (end) => end.x), [45, width - 45]);
      const y = d3.scaleLinear(d3.extent(ends, (end) => end.y), [height - 14, 24]);
      const place = { x: (end) => x(end.x), y: (end) => y(end.y) };
      const clear = new Set(uncrowded(ends, (end) => end.term, place.x, place.y));
      const drawn = pairs.filter((pair) => pair.every((end) => clear.has(end)));
      const shown = drawn.length > 1 ? drawn : pairs;
      const [x1, y1, x2, y2] = [0, 1].flatMap((end) => [(pair) => place.x(pair[end]), (pair) => place.y(pair[end])]);
      return {
        height,
        ...IN_PIXELS,
        marks: [
          Plot.arrow(shown, { x1, y1, x2, y2, stroke: ACCENT, strokeWidth: 1.5, inset: 4 }),
          Plot.dot(shown.flat(), { ...place, fill: "currentColor", r: 2 }),
          Plot.text(shown.flat(), { ...place, text: "term", dy: -10, fill: "currentColor", stroke: "var(--paper)" }),
        ],
      };
    },
  };

  for (const box of document.querySelectorAll(".chart")) {
    const data = JSON.parse(box.textContent);
    let width = 0;
    const draw = () => {
      if (box.clientWidth === width || box.clientWidth < NARROWEST) return;
      width = box.clientWidth;
      const own = charts[box.dataset.chart](data, width);
      const frame = "margin" in own ? {} : { marginLeft: 52, marginTop: 26, marginBottom: 40 };
      box.replaceChildren(Plot.plot({ width, height: 250, style: { fontSize: `${FONT}px` }, ...frame, ...own }));
    };
    draw();
    addEventListener("resize", draw);
  }
})();
