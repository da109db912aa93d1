// Figures as people read them. The terminal's copy is pipeline/answers/wording.py.
"use strict";

const grouped = (count) => count.toLocaleString("en-US");
const counted = (count, noun) => `${grouped(count)} ${noun}${count === 1 ? "" : "s"}`;
const points = (share) => (Math.floor(share * 1000 + 0.5) / 10).toFixed(1);
const percent = (share) => `${points(share)}%`;
const signed = (number) =>
  String(number)
    .replace(/^(?=\d)/, "+")
    .replace("-", "−");
const chance = (probability) => `${Math.min(99, Math.round(probability * 100))}%`;
