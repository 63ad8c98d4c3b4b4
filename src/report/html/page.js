// Sorts tables, plays recorded searches and shows tooltips. All search data is precomputed.
"use strict";

function queryAll(root, selector) {
  return [...root.querySelectorAll(selector)];
}

// Sorts the table that contains `heading` by that column, and reverses the order on each call.
function sortTable(heading) {
  const sign = heading.getAttribute("aria-sort") === "ascending" ? -1 : 1;
  for (const cell of heading.parentNode.cells) cell.removeAttribute("aria-sort");
  heading.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
  const body = heading.closest("table").tBodies[0];
  const collator = new Intl.Collator(undefined, { numeric: true });
  const isNumeric = heading.classList.contains("number");
  const entries = [...body.rows].map((row) => {
    const cell = row.cells[heading.cellIndex];
    return { row, key: isNumeric ? parseFloat(cell.dataset.sort) : cell.textContent };
  });
  // Cells without a number are last in both orders.
  const compareNumbers = (a, b) => isNaN(a.key) - isNaN(b.key) || sign * (a.key - b.key);
  const compareText = (a, b) => sign * collator.compare(a.key, b.key);
  entries.sort(isNumeric ? compareNumbers : compareText);
  body.replaceChildren();
  for (const { row } of entries) body.append(row);
}

// Copies the selected template of `container` into its slot, and calls `onSelect(slot)` after each change.
function initSelector(container, onSelect) {
  const select = container.querySelector("select");
  const slot = container.querySelector(".slot");
  select.onchange = () => {
    slot.replaceChildren(queryAll(container, "template")[select.selectedIndex].content.cloneNode(true));
    onSelect(slot);
  };
  select.onchange();
}

// Connects the buttons, the slider and the keyboard shortcuts of the replay in `container`.
function initReplay(container) {
  const slider = container.querySelector("input");
  const [backButton, playButton, nextButton] = queryAll(container, ".controls button");
  let frames;
  let animatedElements;
  let traceRows;
  let timer;

  function showFrame(requestedIndex) {
    const index = Math.max(0, Math.min(requestedIndex, frames.length - 1));
    const frame = frames[index];
    slider.value = index;
    container.querySelector("output").value = `${index + 1} of ${frames.length}`;
    container.querySelector(".step-description").textContent = frame.description;
    container.querySelector(".frontier caption").textContent = frame.caption;
    const frontierBody = container.querySelector(".frontier tbody");
    frontierBody.replaceChildren();
    for (const entry of frame.frontier) {
      const row = frontierBody.insertRow();
      for (const text of entry) row.insertCell().textContent = text;
    }
    for (const element of animatedElements) {
      element.classList.toggle("inactive", index < element.dataset.from || index >= element.dataset.until);
    }
    traceRows.forEach((row, rowIndex) => {
      row.className = rowIndex === index ? "current-step" : rowIndex > index ? "future-step" : "";
    });
    const scrollArea = traceRows[index]?.closest(".scroll");
    if (scrollArea) scrollArea.scrollTop = traceRows[index].offsetTop - scrollArea.clientHeight / 2;
    if (index === frames.length - 1) stopPlayback();
  }

  function stopPlayback() {
    clearInterval(timer);
    timer = null;
    playButton.textContent = "Play";
  }

  function seekToFrame(index) {
    stopPlayback();
    showFrame(index);
  }

  function togglePlayback() {
    if (timer) return stopPlayback();
    if (slider.value === slider.max) showFrame(0);
    playButton.textContent = "Pause";
    const intervalMs = Math.max(120, Math.min(900, 9000 / frames.length));
    timer = setInterval(() => showFrame(slider.valueAsNumber + 1), intervalMs);
  }

  backButton.onclick = () => seekToFrame(slider.valueAsNumber - 1);
  nextButton.onclick = () => seekToFrame(slider.valueAsNumber + 1);
  playButton.onclick = togglePlayback;
  slider.oninput = () => seekToFrame(slider.valueAsNumber);
  const keyHandlers = {
    ArrowLeft: backButton.onclick,
    ArrowRight: nextButton.onclick,
    " ": togglePlayback,
    Home: () => seekToFrame(0),
    End: () => seekToFrame(Infinity),
  };
  container.onkeydown = (event) => {
    const tagName = event.target.tagName;
    const isHandledByTarget = tagName === "SELECT" || (event.key === " " && tagName === "BUTTON");
    if (!keyHandlers[event.key] || isHandledByTarget || event.altKey || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    keyHandlers[event.key]();
  };
  initSelector(container, (slot) => {
    frames = JSON.parse(slot.querySelector("script").textContent);
    animatedElements = queryAll(slot, "[data-from]");
    traceRows = queryAll(slot, ".trace-table tbody tr");
    slider.max = frames.length - 1;
    seekToFrame(0);
  });
}

// Sets the SVG and PNG download links of each chart under `root`. The PNG is rendered on the first click.
function initDownloadLinks(root) {
  for (const chart of queryAll(root, ".chart")) {
    const [svgLink, pngLink] = queryAll(chart, "a[download]");
    const svg = new XMLSerializer().serializeToString(chart.querySelector("svg"));
    svgLink.href = "data:image/svg+xml;charset=utf-8," + encodeURIComponent(svg);
    pngLink.onclick = async (event) => {
      if (pngLink.href.startsWith("data:")) return;
      event.preventDefault();
      const image = new Image();
      image.src = svgLink.href;
      await image.decode();
      const canvas = document.createElement("canvas");
      canvas.width = 1.5 * image.width;
      canvas.height = 1.5 * image.height;
      canvas.getContext("2d").drawImage(image, 0, 0, canvas.width, canvas.height);
      pngLink.href = canvas.toDataURL();
      pngLink.click();
    };
  }
}

// Replaces the native SVG tooltip, which appears after a delay and never on a touch screen.
const tooltip = Object.assign(document.createElement("div"), { id: "tooltip", hidden: true });

function updateTooltip(event) {
  const title = event.target.closest?.("svg g")?.querySelector(":scope > title");
  tooltip.hidden = !title;
  if (!title) return;
  title.dataset.text ??= title.textContent;
  title.textContent = "";
  tooltip.textContent = title.dataset.text;
  tooltip.style.left = Math.max(0, Math.min(event.clientX + 12, innerWidth - 330)) + "px";
  tooltip.style.top = event.clientY + 18 + "px";
}

document.body.append(tooltip);
document.onpointerover = updateTooltip;
document.onscroll = () => { tooltip.hidden = true; };
for (const button of queryAll(document, "th button")) button.onclick = () => sortTable(button.parentNode);
initDownloadLinks(document);
for (const container of queryAll(document, ".scatter-plots")) initSelector(container, initDownloadLinks);
queryAll(document, ".replay").forEach(initReplay);
