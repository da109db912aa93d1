// Figures as people read them. The terminal's copy is pipeline/answers/wording.py.
"use strict";

const grouped = (count) => count.toLocaleString("en-US");
const counted = (count, noun) => `${grouped(count)} ${noun}${count === 1 ? "" : "s"}`;
const percent = (share) => `${points(share)}%`;
const signed = (number) =>
  String(number)
    .replace(/^(?=\d)/, "+")
    .replace("-", "−");
const chance = (probability) => `${Math.min(99, Math.max(1, Math.round(probability * 100)))}%`;

function points(share) {
  const places = Math.abs(share) > 1e-9 && Math.abs(share) < 0.001 ? 2 : 1;
  return (Math.floor(share * 10 ** (places + 2) + 0.5) / 10 ** places).toFixed(places);
}
