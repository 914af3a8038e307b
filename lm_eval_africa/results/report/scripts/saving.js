// Saving tables and charts as files.
function download(name, suffix, blob) {
  const link = element("a", { href: URL.createObjectURL(blob) });
  link.download = `${name.replace(/[^\p{L}\p{N}_]+/gu, "-").replace(/^-|-$/g, "").slice(0, 100)}.${suffix}`;
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60000);
}

function saveCsv(name, rows) {
  // No text cell may run as a formula in a spreadsheet.
  const inert = (text) => (/^[=+\-@\t\r]/.test(text) && Number.isNaN(Number(text)) ? `'${text}` : text);
  const lines = rows.map((row) => row.map((cell) => `"${inert(String(cell)).replaceAll('"', '""')}"`).join(","));
  // With the mark at its start, Excel reads it as UTF-8.
  download(name, "csv", new Blob(["\ufeff", lines.join("\r\n"), "\r\n"], { type: "text/csv" }));
}

const saveButton = (text, name, save) => element("button", { type: "button", ariaLabel: `${text}: ${name}`, onclick: save }, text);

function tableSaver(table) {
  const shown = (nodes) => [...nodes].filter((node) => !node.hidden);
  const rows = () => shown(table.rows).map((row) => shown(row.cells).map((cell) => cell.textContent.trim()));
  return element("p", { className: "save" }, saveButton("Save CSV", table.dataset.name, () => saveCsv(table.dataset.name, rows())));
}

function chartSaver(figure) {
  const { name } = figure.dataset;
  const svg = figure.querySelector("svg");
  const file = () => new Blob([new XMLSerializer().serializeToString(svg)], { type: "image/svg+xml" });
  async function savePng() {
    const SCALE = 3;
    const image = element("img", { src: URL.createObjectURL(file()) });
    await image.decode();
    const canvas = element("canvas", { width: SCALE * image.width, height: SCALE * image.height });
    canvas.getContext("2d").drawImage(image, 0, 0, canvas.width, canvas.height);
    canvas.toBlob((blob) => download(name, "png", blob));
  }
  return element("p", { className: "save" }, saveButton("Save SVG", name, () => download(name, "svg", file())), saveButton("Save PNG", name, savePng));
}

for (const table of all("table[data-name]")) table.parentElement.after(tableSaver(table));
for (const figure of all("figure.chart")) {
  figure.append(chartSaver(figure));
  // Each mark's description becomes its tooltip.
  for (const mark of all("path[aria-label]", figure)) {
    mark.appendChild(document.createElementNS(mark.namespaceURI, "title")).append(mark.getAttribute("aria-label"));
  }
}
