// Says what the browser made of the page in each frame, as JSON in hex.
function inspect(frame) {
  const page = frame.contentDocument;
  const all = (selector) => [...page.querySelectorAll(selector)];
  const texts = (selector) => all(selector).map((element) => element.textContent.trim());
  const overflows = (width) => {
    frame.style.width = `${width}px`;
    return page.documentElement.scrollWidth > page.documentElement.clientWidth;
  };
  const background = (scheme) => {
    frame.style.colorScheme = scheme;
    return frame.contentWindow.getComputedStyle(page.body).backgroundColor;
  };
  all("details").forEach((details) => (details.open = true));
  const hasHandler = (element) => element.getAttributeNames().some((name) => name.startsWith("on"));
  return {
    title: page.title,
    devices: texts(".device"),
    facts: texts(".facts dd"),
    files: texts(".frame b"),
    comments: texts(".comment q"),
    labels: texts("svg text"),
    hints: all("[title]").map((element) => element.title),
    foreign: all("script, img, iframe, object, [src]").length + all("*").filter(hasHandler).length,
    ran: frame.contentWindow.ran === 1,
    links: all("a").length,
    dead_links: all("a").map((a) => a.getAttribute("href")).filter((to) => !page.getElementById(to.slice(1))),
    resources: frame.contentWindow.performance.getEntriesByType("resource").length,
    plots: all("svg").filter((plot) => plot.getBBox().width > 100).length,
    overflows: [400, 1280].filter(overflows),
    backgrounds: ["light", "dark"].map(background),
  };
}

onload = () => {
  const json = JSON.stringify([...document.querySelectorAll("iframe")].map(inspect));
  const digits = [...new TextEncoder().encode(json)].map((byte) => byte.toString(16).padStart(2, "0"));
  document.body.appendChild(document.createElement("output")).textContent = digits.join("");
};
