// SPDX-License-Identifier: GPL-2.0
// Added to a report's page by page_test.sh. Replaces it with what the browser laid out, as JSON.
const all = (selector, root = document) => [...root.querySelectorAll(selector)];
const box = (element) => element?.getBoundingClientRect().toJSON();

function escapes(text) {
	const inner = box(text), outer = box(text.closest("svg"));

	return inner.left < outer.left || inner.right > outer.right || inner.bottom > outer.bottom;
}

addEventListener("load", () => {
	all("details").forEach((details) => (details.open = true));
	const seen = {
		title: document.title,
		text: document.body.innerText,
		foreign: all("img, iframe, link, object, [src], [onerror], a:not([href^='#'])").length,
		scripts: document.scripts.length - 1,
		overflows: document.documentElement.scrollWidth > innerWidth,
		clipped: all("svg text").filter(escapes).map((text) => text.textContent),
		rows: all(".matrix tbody tr").map((row) => [...row.cells].map((cell) => cell.innerText)),
		links: all("a").map((a) => document.getElementById(a.hash.slice(1))?.firstChild.innerText),
		maps: all("svg.map").map((map) => ({
			pages: all(".page", map).map(box),
			outside: all(".outside", map).map(box),
			claimed: box(map.querySelector(".claimed rect")),
			truth: box(map.querySelector(".true rect")),
			wrong: box(map.querySelector(".wrong rect")),
			origin: box(map.querySelector(".origin rect")),
			arrows: all(".arrow", map).length,
			labels: all("g text", map).map((text) => text.textContent),
		})),
		plots: all("svg.plot").map((plot) => ({
			title: plot.parentNode.previousElementSibling.innerText,
			points: all("circle", plot).map((dot) => ({ tip: dot.textContent, ...box(dot) })),
		})),
	};

	document.body.textContent = `\nSEEN ${btoa(unescape(encodeURIComponent(JSON.stringify(seen))))}\n`;
});
