const PATHS = {
  logo: "M3.5 12a4 4 0 1 0 8 0 4 4 0 0 0-8 0M11.5 12h9M17 12v3.5M20.5 12v2.5",
  plus: "M12 5v14M5 12h14",
  check: "m5 12.5 4.5 4.5L19 7.5",
  close: "m7 7 10 10M17 7 7 17",
  undo: "M9 5 4.5 9.5 9 14M5 9.5h9.5a4.75 4.75 0 0 1 0 9.5H11",
  chevron: "m6 15 6-6 6 6",
  search: "M4 10.5a6.5 6.5 0 1 0 13 0 6.5 6.5 0 0 0-13 0m11.5 5 4.5 4.5",
  copy: "M9 9h11v11H9zM15 5V4H4v11h1",
  spark: "M10 5c.6 4.2 2.8 6.4 7 7-4.2.6-6.4 2.8-7 7-.6-4.2-2.8-6.4-7-7 4.2-.6 6.4-2.8 7-7M19 3v4M17 5h4",
  bulb: "M9.5 17.5c0-3-3.5-3.5-3.5-8a6 6 0 0 1 12 0c0 4.5-3.5 5-3.5 8zM10.5 21h3",
  alert: "M3 12a9 9 0 1 0 18 0 9 9 0 0 0-18 0m9-4.5v5.5m0 3.5v.01",
  page: "M6 3h8l4 4v14H6zM9.5 12h5m-5 4h5",
  target: "M5 12a7 7 0 1 0 14 0 7 7 0 0 0-14 0m7-9.5v5m0 9v5M2.5 12h5m9 0h5",
};

/** @param {keyof PATHS} name */
export function icon(name) {
  const [svg, path] = ["svg", "path"].map((tag) => document.createElementNS("http://www.w3.org/2000/svg", tag));
  svg.setAttribute("viewBox", "0 0 24 24");
  svg.setAttribute("aria-hidden", "true");
  svg.setAttribute("class", `icon ${name}`);
  path.setAttribute("d", PATHS[name]);
  svg.append(path);
  return svg;
}
