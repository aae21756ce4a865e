"use strict";

// Long parts arrive as the text of a <noscript>, which costs next to nothing until it is wanted.
function unfold(details) {
  const folded = details?.querySelector(":scope > noscript, :scope > .within > noscript");
  if (folded) folded.outerHTML = folded.textContent;
}

function reveal(id) {
  const target = document.getElementById(id);
  if (target?.tagName !== "DETAILS") return;
  unfold(target);
  for (let around = target; around; around = around.parentElement.closest("details")) around.open = true;
  target.scrollIntoView();
  target.querySelector("summary").focus({ preventScroll: true });
}

document.addEventListener("toggle", (event) => event.target.open && unfold(event.target), true);
document.addEventListener("click", (event) => {
  unfold(event.target.closest("details"));
  const link = event.target.closest("a[href^='#']");
  if (!link) return;
  unfold(document.getElementById(link.dataset.in));
  // After the browser's own jump, which puts the place in its history.
  setTimeout(() => reveal(link.hash.slice(1)));
});
reveal(location.hash.slice(1));

const theme = document.getElementById("theme");
const isDark = () => theme.getAttribute("aria-pressed") === "true";
theme.hidden = false;
theme.setAttribute("aria-pressed", matchMedia("(prefers-color-scheme: dark)").matches);
theme.addEventListener("click", () => {
  theme.setAttribute("aria-pressed", !isDark());
  document.documentElement.dataset.theme = isDark() ? "dark" : "light";
});
